#pragma once

#include "renderer/recording/recorder.hpp"
#include "renderer/views/scene.hpp"

namespace loom {

struct DeviceOptions {
  /// See choose_device().
  std::string name;
  std::optional<Backend> backend;
};

struct RendererOptions {
  std::string endpoint;
  /// Of the window or, without one, of the picture.
  std::optional<Size> size;
  /// Of the interface, in place of the display's own.
  std::optional<float> scale;
  View view = View::Auto;
  DeviceOptions device;
  bool headless = false;
  bool share = true;
  std::optional<double> max_seconds;
  /// See Budget.
  std::optional<double> budget;
  std::size_t history_bytes = StreamOptions{}.history_bytes;
  RecordOptions record;
  std::filesystem::path replay;

  /// Then it paints nothing, and starts OpenCL only if it is asked for a screenshot.
  [[nodiscard]] bool only_records() const { return headless && !record.path.empty(); }
};

/// Serves until it is told to stop. Call it on the main thread, before any other has started.
void run_renderer(const RendererOptions& options);

}  // namespace loom
