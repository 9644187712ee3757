#include "renderer/client/picture_files.hpp"

#include <png.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "schema/text.hpp"

namespace loom {
namespace {

void write_png(const Screenshot& shot, std::ostream& out) {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const std::shared_ptr<void> destroy(nullptr, [&](void*) { png_destroy_write_struct(&png, &info); });
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp): libpng reports errors so
  if (info == nullptr || setjmp(png_jmpbuf(png)) != 0) fail(Fault::Unavailable, "cannot make a PNG");
  const auto write = [](png_structp to, png_bytep bytes, std::size_t count) {
    static_cast<std::ostream*>(png_get_io_ptr(to))
        ->write(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count));
  };
  png_set_write_fn(png, &out, write, [](png_structp) {});
  png_set_IHDR(png, info, shot.width, shot.height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // For smooth pictures this is several times faster than the default search, and hardly larger.
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
  png_set_compression_level(png, 2);
  png_write_info(png, info);
  png_set_filler(png, 0, PNG_FILLER_AFTER);
  for (std::size_t row = 0; row < shot.height; ++row) png_write_row(png, &shot.data[row * shot.width * 4]);
  png_write_end(png, nullptr);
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
