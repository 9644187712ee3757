#pragma once

#include "renderer/views/scene.hpp"

namespace loom {

struct RendererOptions {
  std::string endpoint;
  /// Of the window or, without one, of the picture.
  Size size{720, 764};
  View view = View::Auto;
  std::string device;
  std::optional<Backend> backend;
  bool headless = false;
  bool share = true;
  std::optional<double> max_seconds;
};

/// Serves until it is told to stop. Call it on the main thread, before any other has started.
void run_renderer(const RendererOptions& options);

}  // namespace loom
