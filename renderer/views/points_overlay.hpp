#pragma once

#include "renderer/views/scene.hpp"

namespace loom {

/// Training points, projected on the axes of a picture.
struct PointsScene {
  std::shared_ptr<const Array> points;
  Size size;
  /// The columns of the points that run to the right and upwards, and over which ranges. The last is the
  /// label.
  std::array<std::uint32_t, 2> columns{};
  std::array<Range, 2> ranges;
  /// For labels that are no classes. Without a range they spread over the palette.
  Palette palette = Palette::viridis;
  std::optional<Range> label_range;
  /// Of the interface.
  float scale = 1;
  bool operator==(const PointsScene&) const = default;
};

struct PointsPicture {
  /// RGBA8, clear between the points.
  std::vector<std::uint32_t> pixels;
  /// The classes that there are, and their colours.
  std::vector<std::pair<float, std::uint32_t>> classes;
};

PointsPicture draw_points(const PointsScene& scene);

}  // namespace loom
