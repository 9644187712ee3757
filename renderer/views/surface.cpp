#include "renderer/views/surface.hpp"

#include <algorithm>

namespace loom {
namespace {

using Point = std::array<float, 3>;

Point to_pixels(const std::array<float, 16>& matrix, Point place, Size picture) {
  const auto row = [&](std::size_t i) {
    return matrix[4 * i] * place[0] + matrix[4 * i + 1] * place[1] + matrix[4 * i + 2] * place[2] +
           matrix[4 * i + 3];
  };
  return {(1 + row(0) / row(3)) * static_cast<float>(picture.width) / 2,
          (1 - row(1) / row(3)) * static_cast<float>(picture.height) / 2, row(2) / row(3)};
}

struct Canvas {
  Size size;
  std::vector<std::uint32_t> pixels = std::vector<std::uint32_t>(size.pixels(), backdrop_colour);
  std::vector<float> depths = std::vector<float>(size.pixels(), INFINITY);

  /// The places are in pixels.
  void fill(const std::array<Vertex, 3>& corners) {
    const auto area = [](Point a, Point b, Point c) {
      return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
    };
    const auto centres = [&](std::size_t axis, std::uint32_t count) {
      const auto [low, high] =
          std::minmax({corners[0].place[axis], corners[1].place[axis], corners[2].place[axis]});
      const auto first_after = [&](float x) {
        return static_cast<std::size_t>(std::clamp(std::ceil(x - 0.5F), 0.0F, static_cast<float>(count)));
      };
      return std::pair(first_after(low), first_after(high));
    };
    const auto& [a, b, c] = corners;
    const float whole = area(a.place, b.place, c.place);
    const auto [left, right] = centres(0, size.width);
    const auto [top, bottom] = centres(1, size.height);
    for (std::size_t y = top; y < bottom; ++y) {
      for (std::size_t x = left; x < right; ++x) {
        const Point p{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F, 0};
        const Point shares{area(p, b.place, c.place) / whole, area(p, c.place, a.place) / whole,
                           area(p, a.place, b.place) / whole};
        if (std::ranges::all_of(shares, [](float share) { return share >= 0; }))
          paint(y * size.width + x, corners, shares);
      }
    }
  }

  void paint(std::size_t at, const std::array<Vertex, 3>& corners, Point shares) {
    const auto mixed = [&](auto part) {
      return shares[0] * part(corners[0]) + shares[1] * part(corners[1]) + shares[2] * part(corners[2]);
    };
    const float depth = mixed([](const Vertex& corner) { return corner.place[2]; });
    if (depth >= depths[at]) return;
    depths[at] = depth;
    pixels[at] = 0xff000000;
    for (const int shift : {0, 8, 16}) {
      const float channel =
          mixed([&](const Vertex& corner) { return static_cast<float>(corner.colour >> shift & 255); });
      pixels[at] |= static_cast<std::uint32_t>(std::min(channel + 0.5F, 255.0F)) << shift;
    }
  }
};

}  // namespace

std::array<float, 16> Camera::matrix(Size picture) const {
  // The eye stays this far from the middle, well outside the surface, so that nothing is ever clipped.
  constexpr double distance = 7;
  constexpr double middle = 0.4;
  const double focal = zoom * distance * std::min(picture.width / 1.75, picture.height / 1.45);
  const std::array right{std::cos(yaw), std::sin(yaw), 0.0};
  const std::array up{-std::sin(yaw) * std::sin(pitch), std::cos(yaw) * std::sin(pitch), std::cos(pitch)};
  const std::array away{-std::sin(yaw) * std::cos(pitch), std::cos(yaw) * std::cos(pitch), -std::sin(pitch)};
  std::array<float, 16> result{};
  const auto set_row = [&](std::size_t row, const std::array<double, 3>& direction, double scale,
                           double shift) {
    for (std::size_t i = 0; i < 3; ++i) result[4 * row + i] = static_cast<float>(scale * direction[i]);
    result[4 * row + 3] = static_cast<float>(shift - scale * direction[2] * middle);
  };
  set_row(0, right, focal / picture.width, 0);
  set_row(1, up, focal / picture.height, 0);
  set_row(2, away, 2, 0);
  set_row(3, away, 1, distance);
  return result;
}

std::array<float, 3> Camera::project(std::array<float, 3> place, Size picture) const {
  return to_pixels(matrix(picture), place, picture);
}

Size surface_grid(Size picture) {
  const std::uint32_t side = std::clamp(std::min(picture.width, picture.height) / 3, 16U, 1024U);
  return {side, side};
}

std::vector<std::uint32_t> surface_triangles(std::uint32_t side) {
  std::vector<std::uint32_t> corners;
  for (std::uint32_t row = 0; row + 1 < side; ++row) {
    for (std::uint32_t at = row * side; at + 1 < (row + 1) * side; ++at)
      corners.insert(corners.end(), {at, at + side, at + 1, at + 1, at + side, at + side + 1});
  }
  return corners;
}

std::vector<std::uint32_t> rasterise(std::span<const Vertex> vertices, std::uint32_t side,
                                     const Camera& camera, Size picture) {
  const std::array<float, 16> matrix = camera.matrix(picture);
  std::vector<Vertex> projected(vertices.begin(), vertices.end());
  for (Vertex& vertex : projected) vertex.place = to_pixels(matrix, vertex.place, picture);
  Canvas canvas{picture};
  const std::vector<std::uint32_t> corners = surface_triangles(side);
  for (std::size_t i = 0; i < corners.size(); i += 3)
    canvas.fill({projected[corners[i]], projected[corners[i + 1]], projected[corners[i + 2]]});
  return std::move(canvas.pixels);
}

}  // namespace loom
