#include "renderer/client/picture_files.hpp"

#include <png.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "schema/text.hpp"

namespace loom {
namespace {

void write_png(const Screenshot& shot, std::ostream& out) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = shot.width;
  image.height = shot.height;
  image.format = PNG_FORMAT_RGBA;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  const auto bytes = std::make_unique_for_overwrite<char[]>(size);  // NOLINT(modernize-avoid-c-arrays)
  if (png_image_write_to_memory(&image, bytes.get(), &size, 0, shot.data.data(), 0, nullptr) == 0) {
    fail(Fault::Unavailable, "cannot make a PNG: {}", static_cast<const char*>(image.message));
  }
  out.write(bytes.get(), static_cast<std::streamsize>(size));
}

/// NumPy format 1.0: ten bytes of magic, version and length, then a header that pads the whole to 128.
void write_npy(const Screenshot& shot, std::ostream& out) {
  const std::string header =
      std::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, {}), }}", shot.height,
                  shot.width, shot.channels);
  out.write("\x93NUMPY\x01\x00\x76\x00", 10) << std::format("{:<117}\n", header);
  std::vector<char> row(std::size_t{shot.width} * shot.channels * sizeof(float));
  for (std::size_t y = 0; y < shot.height; ++y) {
    for (std::size_t channel = 0; channel < shot.channels; ++channel) {
      const std::uint8_t* from = &shot.data[(channel * shot.height + y) * shot.width * sizeof(float)];
      for (std::size_t x = 0; x < shot.width; ++x) {
        std::memcpy(&row[(x * shot.channels + channel) * sizeof(float)], from + x * sizeof(float),
                    sizeof(float));
      }
    }
    out.write(row.data(), static_cast<std::streamsize>(row.size()));
  }
}

}  // namespace

bool holds_raw_outputs(const std::filesystem::path& path, std::string_view known) {
  const std::string extension = lowercase(path.extension().string());
  if (extension != ".png" && extension != ".npy") {
    fail(Fault::Invalid, "cannot tell the format of '{}'; end the name with {}", path.string(), known);
  }
  return extension == ".npy";
}

void save(const Screenshot& shot, const std::filesystem::path& path) {
  const std::filesystem::path partial = path.parent_path() / std::format(".pixelloom-{:x}.part", random_id());
  std::ofstream out(partial, std::ios::binary);
  if (out) (holds_raw_outputs(path) ? write_npy : write_png)(shot, out);
  if (out) out.close();
  std::error_code problem(out ? 0 : errno, std::generic_category());
  if (!problem) std::filesystem::rename(partial, path, problem);
  if (problem) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    fail(Fault::Unavailable, "cannot write {}: {}", path.string(), problem.message());
  }
}

}  // namespace loom
