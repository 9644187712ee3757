#include <libexif/exif-data.h>
#include <png.h>
#include <turbojpeg.h>

#include <format>
#include <fstream>
#include <memory>

#include "publisher/app/picture.hpp"

namespace loom {
namespace {

constexpr std::int64_t most_pixels = 120'000'000;
constexpr std::uintmax_t most_bytes = std::uintmax_t{512} << 20;

Picture blank(std::int64_t width, std::int64_t height) {
  if (width * height > most_pixels)
    throw std::runtime_error(std::format("it has {}x{} pixels; the limit is {}", width, height, most_pixels));
  return {width, height, std::vector<std::uint8_t>(3 * width * height)};
}

Picture decode_png(const std::vector<std::uint8_t>& bytes) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, decltype(&png_image_free)> owner(&image, png_image_free);
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0)
    throw std::runtime_error(image.message);
  Picture picture = blank(image.width, image.height);
  image.format = PNG_FORMAT_RGB;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  const png_color white{255, 255, 255};
  if (png_image_finish_read(&image, &white, picture.pixels.data(), 0, nullptr) == 0)
    throw std::runtime_error(image.message);
  return picture;
}

int exif_orientation(const std::vector<std::uint8_t>& bytes) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(bytes.data(), bytes.size()), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  return entry != nullptr && entry->size >= 2
             ? exif_get_short(entry->data, exif_data_get_byte_order(exif.get()))
             : 1;
}

Picture decode_jpeg(const std::vector<std::uint8_t>& bytes) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> jpeg(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  if (tj3DecompressHeader(jpeg.get(), bytes.data(), bytes.size()) != 0)
    throw std::runtime_error(tj3GetErrorStr(jpeg.get()));
  if (const int space = tj3Get(jpeg.get(), TJPARAM_COLORSPACE); space == TJCS_CMYK || space == TJCS_YCCK) {
    throw std::runtime_error("it is a CMYK picture, for print; save it as RGB");
  }
  Picture picture = blank(tj3Get(jpeg.get(), TJPARAM_JPEGWIDTH), tj3Get(jpeg.get(), TJPARAM_JPEGHEIGHT));
  if (tj3Decompress8(jpeg.get(), bytes.data(), bytes.size(), picture.pixels.data(), 0, TJPF_RGB) != 0) {
    throw std::runtime_error(tj3GetErrorStr(jpeg.get()));
  }
  picture.orientation = exif_orientation(bytes);
  return picture;
}

}  // namespace

Picture read_picture(const std::filesystem::path& path) {
  try {
    std::error_code problem;
    const std::uintmax_t size = std::filesystem::file_size(path, problem);
    if (problem) throw std::runtime_error(problem.message());
    if (size > most_bytes)
      throw std::runtime_error(std::format("it has {} bytes; the limit is {}", size, most_bytes));
    std::vector<std::uint8_t> bytes(size);
    if (!std::ifstream(path, std::ios::binary)
             .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size))) {
      throw std::runtime_error(std::generic_category().message(errno));
    }
    if (size >= 8 && png_sig_cmp(bytes.data(), 0, 8) == 0) return decode_png(bytes);
    if (size >= 2 && bytes[0] == 0xff && bytes[1] == 0xd8) return decode_jpeg(bytes);
    throw std::runtime_error("it is neither a PNG nor a JPEG; save it as one of those");
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::format("cannot read {}: {}", path.string(), error.what()));
  }
}

}  // namespace loom
