#pragma once

#include <memory>

#include "renderer/views/scene.hpp"
#include "tests/support/process.hpp"

namespace loom::test {

using Point = std::array<int, 2>;

/// An X server of our own, and a user at the renderer's window. LOOM_TEST_DISPLAY names one to use
/// instead, such as a GPU's.
class Desktop {
 public:
  /// Null if there is no Xvfb.
  static std::unique_ptr<Desktop> open(Size screen = {1400, 1024});
  Desktop(std::unique_ptr<Process> server, const std::string& name);
  ~Desktop();
  Desktop(const Desktop&) = delete;
  Desktop& operator=(const Desktop&) = delete;

  [[nodiscard]] std::vector<std::string> environment() const { return {"DISPLAY=" + name_}; }
  [[nodiscard]] std::size_t window_count() const;

  /// RGBA8 of a part of the window, as the X server has it.
  [[nodiscard]] std::vector<std::uint8_t> grab(Size size, Point corner = {}) const;
  /// By X's names for the keys.
  void press(const char* key, const char* modifier = nullptr) const;
  void point_at(Point place) const;
  /// 1 is the left button, and 4 and 5 scroll up and down.
  void click(Point place, unsigned button = 1) const;
  void drag(Point from, Point to) const;
  void move(Point corner) const;
  [[nodiscard]] Point position() const;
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
