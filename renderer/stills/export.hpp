#pragma once

#include <filesystem>

#include "renderer/renderer.hpp"
#include "schema/messages.hpp"

namespace loom {

struct ExportOptions {
  std::filesystem::path recording;
  std::filesystem::path file;
  ScreenshotRequest request;
  /// By default the last. A video ends there.
  std::optional<std::int64_t> step;
  /// What the change view compares with. By default the first.
  std::optional<std::int64_t> pin;
  double frames_per_second = 30;
};

/// Writes a picture or a video of a recording. Call it before any other thread has started.
void export_recording(ExportOptions options, const DeviceOptions& device);

}  // namespace loom
