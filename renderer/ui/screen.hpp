#pragma once

#include "renderer/controls.hpp"
#include "renderer/ui/status_line.hpp"
#include "renderer/window/texture.hpp"

namespace loom {

/// Draws the picture and the text with Dear ImGui. Needs the GL context to be current.
class Screen {
 public:
  Screen();
  ~Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  /// The part of the window above the status bar.
  [[nodiscard]] static Size picture_size(const Surface& surface);
  static void draw(const Surface& surface, const Texture& picture, const StatusText& text);
};

}  // namespace loom
