#include "renderer/views/points_overlay.hpp"

#include <algorithm>

#include "renderer/analysis/outputs.hpp"

namespace loom {
namespace {

constexpr std::uint32_t rim_colour = rgb(0x0b0c10);

struct Speck {
  int x;
  int y;
  /// How much of the pixel the whole dot covers, and how much of that is inside its rim, in 256ths.
  std::uint32_t cover;
  std::uint32_t inside;
};

/// Dots shrink and lose their rims as they grow many, so that the picture shows through.
std::vector<Speck> dot_for(const PointsScene& scene) {
  const double room = std::sqrt(static_cast<double>(scene.size.pixels()) / scene.points->rows);
  const double radius = std::clamp(room / 6, 0.5, 3.0 * scene.scale);
  const double rim = radius > 1.7 * scene.scale ? scene.scale * 0.7 : 0;
  const auto cover = [](double depth) {
    return static_cast<std::uint32_t>(256 * std::clamp(depth + 0.5, 0.0, 1.0));
  };
  std::vector<Speck> dot;
  const int reach = static_cast<int>(radius + rim) + 1;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      const double depth = radius - std::hypot(x, y);
      if (cover(depth + rim) > 0) dot.push_back({x, y, cover(depth + rim), rim > 0 ? cover(depth) : 256});
    }
  }
  return dot;
}

std::uint32_t mixed(std::uint32_t from, std::uint32_t to, std::uint32_t share) {
  const auto part = [&](std::uint32_t mask) {
    return ((from & mask) * (256 - share) + (to & mask) * share) >> 8 & mask;
  };
  return part(0xff00ff) | part(0xff00);
}

void stamp(std::uint32_t& pixel, std::uint32_t colour, std::uint32_t cover) {
  const std::uint32_t under = (pixel >> 24) * (256 - cover) >> 8;
  pixel = mixed(pixel, colour, 256 * cover / (cover + under)) | std::min(cover + under, 255U) << 24;
}

Range extent_of_labels(const Array& points) {
  Range extent = no_values;
  for (std::size_t i = points.columns - 1; i < points.values.size(); i += points.columns) {
    if (const double label = points.values[i]; std::isfinite(label)) extent = extent.with({label, label});
  }
  return steady_range(extent, {}, false);
}

}  // namespace

PointsPicture draw_points(const PointsScene& scene) {
  const Array& points = *scene.points;
  PointsPicture picture{std::vector<std::uint32_t>(scene.size.pixels()), {}};
  const bool labels_are_heights = scene.columns[1] + 1 == points.columns;
  const std::vector<float> labels = labels_are_heights ? std::vector<float>() : class_labels(points);
  // Labels from 0 on are the numbers of outputs, even where some class has no points.
  const bool numbered = !labels.empty() && labels.front() >= 0 && labels.back() < 1e6F;
  for (const float label : labels)
    picture.classes.emplace_back(
        label, class_colour(numbered ? static_cast<std::size_t>(label) : picture.classes.size()));
  const auto palette = palette_colours(scene.palette);
  const Range range = scene.label_range ? *scene.label_range : extent_of_labels(points);
  const auto colour_of = [&](float label) {
    if (!std::isfinite(label) || labels_are_heights) return target_colour;
    if (!labels.empty())
      return picture.classes[std::ranges::lower_bound(labels, label) - labels.begin()].second;
    return palette[std::lround(255 * std::clamp(range.share_of(label), 0.0, 1.0))];
  };

  const std::vector<Speck> dot = dot_for(scene);
  const auto [width, height] = scene.size;
  for (std::size_t row = 0; row < points.rows; ++row) {
    const std::span point = std::span(points.values).subspan(row * points.columns, points.columns);
    const double across = scene.ranges[0].share_of(point[scene.columns[0]]);
    const double down = 1 - scene.ranges[1].share_of(point[scene.columns[1]]);
    if (!(across >= 0 && across <= 1 && down >= 0 && down <= 1)) continue;
    const std::uint32_t colour = colour_of(point.back());
    for (const Speck& speck : dot) {
      const std::uint32_t x = static_cast<std::uint32_t>(across * width) + speck.x;
      const std::uint32_t y = static_cast<std::uint32_t>(down * height) + speck.y;
      if (x < width && y < height)
        stamp(picture.pixels[std::size_t{y} * width + x], mixed(rim_colour, colour, speck.inside),
              speck.cover);
    }
  }
  return picture;
}

}  // namespace loom
