#include "renderer/views/target.hpp"

namespace loom {

std::array<double, 2> target_place(const Scene& scene, std::span<const double> point) {
  const auto share = [&](std::size_t i) {
    return i < point.size()
               ? Range{scene.network().inputs[i].low, scene.network().inputs[i].high}.share_of(point[i])
               : 0.5;
  };
  return {share(0) * scene.target->columns, (1 - share(1)) * scene.target->rows};
}

double target_cell(const Scene& scene, std::span<const double> point, std::uint32_t channel) {
  const Array& target = *scene.target;
  const auto [x, y] = target_place(scene, point);
  if (!(x >= 0 && x < target.columns && y >= 0 && y < target.rows) || channel >= target.channels) return NAN;
  return target
      .values[(static_cast<std::size_t>(y) * target.columns + static_cast<std::size_t>(x)) * target.channels +
              channel];
}

}  // namespace loom
