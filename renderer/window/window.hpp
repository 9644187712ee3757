#pragma once

#include <functional>
#include <memory>

#include "renderer/controls.hpp"

struct GLFWwindow;

namespace loom {

/// The GLFW window and its GL context. Events go to the controls.
class Window {
 public:
  /// On the main thread, as are pump_events() and destruction.
  Window(const Placement& placement, Controls& controls);

  /// Returns once the controls are told to stop.
  void pump_events();

  /// Makes the GL context the calling thread's, until the result is destroyed.
  [[nodiscard]] std::shared_ptr<void> take_context() const;
  void swap_buffers() const;
  [[nodiscard]] Seconds frame_time() const { return frame_time_; }

 private:
  struct Library {
    Library();
    ~Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
  };

  Library library_;
  Controls& controls_;
  /// Destroyed with the library.
  GLFWwindow* window_ = nullptr;
  Seconds frame_time_{1.0 / 60};
};

}  // namespace loom
