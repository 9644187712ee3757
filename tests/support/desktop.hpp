#pragma once

#include <memory>

#include "renderer/views/scene.hpp"
#include "tests/support/process.hpp"

namespace loom::test {

/// An X server of our own, and a user at the renderer's window. LOOM_TEST_DISPLAY names one to use
/// instead, such as a GPU's.
class Desktop {
 public:
  /// Null if there is no Xvfb.
  static std::unique_ptr<Desktop> open();
  Desktop(std::unique_ptr<Process> server, const std::string& name);
  ~Desktop();
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;

  [[nodiscard]] std::vector<std::string> environment() const { return {"DISPLAY=" + name_}; }
  [[nodiscard]] std::size_t window_count() const;

  /// RGBA8 of a part of the window, as the X server has it.
  [[nodiscard]] std::vector<std::uint8_t> grab(Size size, int top = 0) const;
  /// By X's name for the key.
  void press(const char* key) const;
  void resize(Size size) const;
  /// As a window manager does for the close button.
  void close_window() const;

 private:
  struct Connection;
  std::unique_ptr<Process> server_;
  std::string name_;
  std::unique_ptr<Connection> x_;
};

}  // namespace loom::test
