#include "renderer/views/scene.hpp"

#include <charconv>
#include <cmath>
#include <numbers>

#include "schema/error.hpp"
#include "schema/limits.hpp"

namespace loom {

void validate(Size size) {
  if (size.pixels() == 0 || size.width > limits::picture_side || size.height > limits::picture_side) {
    fail(Fault::Invalid, "size {}x{} is out of range; each side must be from 1 to {}", size.width,
         size.height, limits::picture_side);
  }
}

Size parse_size(std::string_view text) {
  const auto side = [&](std::string_view digits) {
    std::uint32_t value = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] =
        std::from_chars(digits.data(), end, value);  // NOLINT(bugprone-suspicious-stringview-data-usage)
    if (error != std::errc{} || stop != end)
      fail(Fault::Invalid, "size '{}' is not understood; write it as 1280x720", text);
    return value;
  };
  const std::size_t cross = std::min(text.find_first_of("xX"), text.size());
  const Size size{side(text.substr(0, cross)), side(text.substr(std::min(cross + 1, text.size())))};
  validate(size);
  return size;
}

Slice Scene::slice() const {
  if (view == View::Loom) return {.right = {1, 0}, .up = {0, 1}, .origin = {0, 0}};
  return Slice::over(snapshot->network->inputs);
}

Frame Scene::frame() const {
  // The loom view puts its outermost pixels on -1 and 1. The others sample at pixel centres.
  const auto step = [&](std::uint32_t side) {
    return view != View::Loom ? 2.0 / side : side > 1 ? 2.0 / (side - 1) : 0;
  };
  Frame frame{.width = size.width,
              .height = size.height,
              .output_count = 3,
              .middle_column = static_cast<float>(size.width - 1) / 2,
              .dx = static_cast<float>(step(size.width)),
              .middle_row = static_cast<float>(size.height - 1) / 2,
              .dy = static_cast<float>(-step(size.height))};
  switch (view) {
    case View::Auto: frame.output_count = snapshot->network->graph.output().width; break;
    case View::Scalar: frame.output_count = 1; break;
    case View::Rgb: frame.target = Target::rgb; break;
    case View::Loom:
      frame.target = Target::loom;
      frame.warp = 1;
      // Its terms in p and 1.3 p repeat together after 20 pi, so a float never runs out of digits.
      frame.phase = static_cast<float>(std::remainder(phase, 20 * std::numbers::pi));
  }
  return frame;
}

}  // namespace loom
