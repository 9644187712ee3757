#pragma once

#include <filesystem>

#include "renderer/platform/child.hpp"
#include "renderer/views/scene.hpp"

namespace loom {

bool names_a_video(const std::filesystem::path& path);

/// Encodes frames with ffmpeg. Unless it finishes, an existing file stays as it was.
class Video {
 public:
  Video(std::filesystem::path path, Size size, double frames_per_second);
  ~Video();
  Video(const Video&) = delete;
  Video& operator=(const Video&) = delete;

  /// RGBA8.
  void add(std::span<const std::uint8_t> frame);
  void finish();

 private:
  [[noreturn]] void fail_to_encode() const;

  std::filesystem::path path_;
  std::filesystem::path partial_;
  std::unique_ptr<Child> encoder_;
};

}  // namespace loom
