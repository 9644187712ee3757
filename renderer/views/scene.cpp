#include "renderer/views/scene.hpp"

#include <charconv>
#include <cmath>
#include <numbers>

#include "renderer/analysis/outputs.hpp"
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

bool Scene::plots_curves() const {
  const bool compares =
      view == View::Target || view == View::Error || view == View::Change || view == View::Neurons;
  return view == View::Curve || (compares && network().inputs.size() == 1);
}

bool Scene::target_is_colour() const {
  return view == View::Target && !plots_curves() && target->channels == 3 &&
         resolve_view(View::Auto, {snapshot}) == View::Rgb;
}

bool Scene::has_range() const {
  const bool own_colours =
      view == View::Auto || view == View::Rgb || view == View::Loom || view == View::Classes;
  return !own_colours && !target_is_colour() && !shows_all_units();
}

Palette Scene::palette() const {
  if (style.palette != Palette::automatic) return style.palette;
  return view == View::Error || view == View::Change || view == View::Neurons ? Palette::ice_fire
                                                                              : Palette::viridis;
}

std::size_t Scene::axis_count() const { return plots_curves() || network().inputs.size() == 1 ? 1 : 2; }

Range Scene::axis_range(std::size_t axis) const {
  if (axis >= axis_count()) return {};
  const InputRange& input = network().inputs[viewport.axes[axis]];
  return viewport.ranges[axis].value_or(Range{input.low, input.high});
}

bool Scene::is_slider(std::uint32_t input) const {
  return input != viewport.axes[0] && (axis_count() == 1 || input != viewport.axes[1]);
}

double Scene::value_of(std::uint32_t input) const {
  const auto found = viewport.values.find(input);
  return found != viewport.values.end() ? found->second : network().inputs[input].base;
}

Slice Scene::slice() const {
  if (view == View::Loom) return {.right = {1, 0}, .up = {0, 1}, .origin = {0, 0}};
  const std::size_t inputs = network().inputs.size();
  Slice slice{std::vector<double>(inputs), std::vector<double>(inputs), {}};
  for (std::uint32_t input = 0; input < inputs; ++input) slice.origin.push_back(value_of(input));
  for (std::size_t axis = 0; axis < axis_count(); ++axis) {
    (axis == 0 ? slice.right : slice.up)[viewport.axes[axis]] = axis_range(axis).span() / 2;
    slice.origin[viewport.axes[axis]] = axis_range(axis).at(0.5);
  }
  return slice;
}

Frame Scene::frame() const {
  // The loom view puts its outermost pixels on -1 and 1. The others sample at pixel centres.
  const auto step = [&](std::uint32_t side) {
    return view != View::Loom ? 2.0 / side : side > 1 ? 2.0 / (side - 1) : 0;
  };
  const std::uint32_t height = plots_curves() ? 1 : size.height;
  const std::uint32_t outputs = network().graph.output().width;
  Frame frame{.width = size.width,
              .height = height,
              .output_count = 3,
              .middle_column = static_cast<float>(size.width - 1) / 2,
              .dx = static_cast<float>(step(size.width)),
              .middle_row = static_cast<float>(height - 1) / 2,
              .dy = static_cast<float>(-step(height))};
  switch (view) {
    case View::Auto:
    case View::Classes: frame.output_count = outputs; break;
    case View::Neurons:
      frame.first_output = style.unit.value_or(0);
      frame.output_count = style.unit ? 1 : outputs;
      break;
    case View::Curve:
      frame.first_output = style.output / curves_at_once * curves_at_once;
      frame.output_count = std::min(curves_at_once, outputs - frame.first_output);
      break;
    case View::Scalar:
    case View::Surface:
    case View::Target:
    case View::Error:
    case View::Change:
      frame.first_output = style.output;
      frame.output_count = 1;
      break;
    case View::Rgb: frame.target = Target::rgb; break;
    case View::Loom:
      frame.target = Target::loom;
      frame.warp = 1;
      // Its terms in p and 1.3 p repeat together after 20 pi, so a float never runs out of digits.
      frame.phase = static_cast<float>(std::remainder(phase, 20 * std::numbers::pi));
  }
  return frame;
}

bool same_subject(const Scene& a, const Scene& b) {
  return a.snapshot->run == b.snapshot->run && a.view == b.view && a.style.output == b.style.output &&
         a.style.layer == b.style.layer && a.style.unit == b.style.unit && a.style.range == b.style.range &&
         diverges(a.palette()) == diverges(b.palette());
}

}  // namespace loom
