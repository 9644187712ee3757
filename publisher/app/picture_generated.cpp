#include <algorithm>
#include <array>
#include <cmath>

#include "publisher/app/picture.hpp"

namespace loom {
namespace {

using Colour = std::array<double, 3>;

constexpr double shore = -0.32;

Colour mix(const Colour& from, const Colour& to, double share) {
  share = std::clamp(share, 0.0, 1.0);
  return {std::lerp(from[0], to[0], share), std::lerp(from[1], to[1], share),
          std::lerp(from[2], to[2], share)};
}

/// 1 inside a shape and 0 outside, with a soft edge.
double inside(double distance) { return 0.5 - distance * 110; }

double ridge(double x, double seed) {
  double height = 0;
  for (const double frequency : {2.1, 4.7, 9.9, 19.3})
    height += (0.6 - std::abs(std::sin(frequency * x + seed * frequency))) * 0.42 / frequency;
  return height;
}

Colour above_shore(double x, double y) {
  Colour colour =
      mix(mix({1.0, 0.72, 0.33}, {0.86, 0.33, 0.45}, y * 2.1), {0.13, 0.12, 0.38}, y * 1.55 - 0.55);
  const double sun = std::hypot(x - 0.18, y - 0.33) - 0.27;
  colour = mix(colour, {1.0, 0.85, 0.5}, 0.55 * std::exp(-7 * sun));
  colour = mix(colour, {1.0, 0.96, 0.78}, inside(sun));
  const double moon = std::max(std::hypot(x + 0.62, y - 0.72) - 0.12, 0.11 - std::hypot(x + 0.57, y - 0.75));
  colour = mix(colour, {0.95, 0.95, 1.0}, inside(moon));
  colour = mix(colour, {0.62, 0.3, 0.5}, inside(y - 0.11 - ridge(x, 0.9)));
  colour = mix(colour, {0.33, 0.19, 0.42}, inside(y + 0.07 - ridge(x, 2.3)));
  return mix(colour, {0.12, 0.11, 0.27}, inside(y + 0.22 - 0.55 * ridge(x, 4.1)));
}

Colour scene(double x, double y) {
  if (y > shore) return above_shore(x, y);
  const double depth = shore - y;
  const double ripple = std::sin(34 * std::sqrt(depth + 0.02) * 1.6);
  return mix(above_shore(x + 0.09 * depth * ripple, shore + 1.45 * depth), {0.05, 0.24, 0.42},
             0.38 + 0.05 * ripple);
}

}  // namespace

Picture generated_picture() {
  constexpr std::int64_t side = 512;
  Picture picture{side, side, {}};
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      for (const double channel : scene((2.0 * column + 1) / side - 1, 1 - (2.0 * row + 1) / side)) {
        picture.pixels.push_back(static_cast<std::uint8_t>(std::lround(255 * channel)));
      }
    }
  }
  return picture;
}

}  // namespace loom
