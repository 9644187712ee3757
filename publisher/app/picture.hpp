#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace loom {

/// RGB8, top row first.
struct Picture {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::vector<std::uint8_t> pixels;
  /// The EXIF code, 1 to 8, for how the pixels must be turned.
  int orientation = 1;
};

/// A PNG or a JPEG, whatever its name. Transparent parts become white. Throws for anything else.
Picture read_picture(const std::filesystem::path& path);

/// A sunset over mountains and a lake, with both broad and fine detail.
Picture generated_picture();

}  // namespace loom
