#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "renderer/views/scene.hpp"

namespace loom::test {

/// The loom view in float64, from its definition in docs/views.md. `row` counts from the top.
inline std::array<int, 3> loom_formula(Reference& network, Size size, std::size_t column, std::size_t row,
                                       double p) {
  const auto place = [](std::size_t i, std::uint32_t count) {
    return count == 1 ? 0 : 2.0 * static_cast<double>(i) / (count - 1) - 1;
  };
  const auto unit = [](double value) { return std::clamp(value, 0.0, 1.0); };
  const double x = place(column, size.width);
  const double y = place(size.height - 1 - row, size.height);
  std::vector<double> o =
      network(std::array{2.8 * x + 0.7 * std::sin(3 * y + p), -2.8 * y + 0.7 * std::cos(3 * x - 1.3 * p)});
  for (double& value : o) value = unit(0.5 + 0.5 * value);
  const double stripe = 0.5 + 0.5 * std::sin(10 * (x + y) + p);
  const double vignette = unit(1.15 - std::hypot(x, y));
  return {static_cast<int>(255 * unit((0.70 * o[0] + 0.30 * stripe) * vignette)),
          static_cast<int>(255 * unit((0.85 * o[1] + 0.15 * (1 - stripe)) * vignette)),
          static_cast<int>(255 * unit(0.75 * o[2] + 0.25 * (0.5 + 0.5 * std::cos(8 * x - p))))};
}

/// The largest difference of any channel between RGBA8 pixels and a float64 rgb or loom view, over
/// `samples` evenly spread pixels or, if there are no more than that, all.
inline int worst_channel_error(const Scene& scene, std::span<const std::uint8_t> pixels,
                               std::size_t samples = SIZE_MAX) {
  Reference network(scene.snapshot->network->graph, scene.snapshot->weights);
  const Slice slice = scene.slice();
  const auto [width, height] = scene.size;
  int worst = 0;
  for (std::size_t i = 0; i < scene.size.pixels(); i += scene.size.pixels() / samples | 1) {
    const std::size_t column = i % width;
    const std::size_t row = i / width;
    std::array<int, 3> expected{};
    if (scene.view == View::Loom) {
      expected = loom_formula(network, scene.size, column, row, scene.phase);
    } else {
      const auto outputs = network(slice.point(static_cast<double>(2 * column + 1) / width - 1,
                                               1 - static_cast<double>(2 * row + 1) / height));
      for (std::size_t c = 0; c < 3; ++c)
        expected[c] = static_cast<int>(std::lround(255 * std::clamp(outputs[c], 0.0, 1.0)));
    }
    for (std::size_t c = 0; c < 3; ++c) worst = std::max(worst, std::abs(pixels[4 * i + c] - expected[c]));
    worst = std::max(worst, 255 - pixels[4 * i + 3]);
  }
  return worst;
}

}  // namespace loom::test
