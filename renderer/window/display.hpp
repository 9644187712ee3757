#pragma once

#include "renderer/ui/screen.hpp"
#include "renderer/window/window.hpp"

namespace loom {

/// The render thread's side of the window. It draws only when something there has changed.
class Display {
 public:
  Display(const Window& window, const Compute& compute, const cl::Program& views)
      : window_(window), texture_(compute, views) {}

  void resize(const Surface& surface) {
    surface_ = surface;
    dirty_ = true;
  }
  [[nodiscard]] Size picture_size() const { return Screen::picture_size(surface_); }

  void show(const cl::Buffer& pixels, Size size) {
    texture_.show(pixels, size);
    dirty_ = true;
  }

  void draw(StatusText text) {
    if ((!dirty_ && text == text_) || surface_.size.pixels() == 0) return;
    text_ = std::move(text);
    dirty_ = false;
    Screen::draw(surface_, texture_, text_);
    window_.swap_buffers();
  }

 private:
  const Window& window_;
  Screen screen_;
  Texture texture_;
  Surface surface_;
  StatusText text_;
  bool dirty_ = true;
};

}  // namespace loom
