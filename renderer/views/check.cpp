#include "renderer/views/check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace loom {

Scene sampled(Scene scene, Size grid) {
  scene.size = grid;
  return scene;
}

std::vector<float> reference_field(const Scene& scene) {
  const Frame frame = scene.frame();
  const Slice slice = scene.slice();
  Reference network(scene.snapshot->network->graph, scene.snapshot->weights);
  std::vector<float> field(scene.size.pixels() * frame.output_count);
  for (std::size_t row = 0; row < frame.height; ++row) {
    for (std::size_t column = 0; column < frame.width; ++column) {
      const auto outputs = network(slice.point((static_cast<double>(column) - frame.middle_column) * frame.dx,
                                               (static_cast<double>(row) - frame.middle_row) * frame.dy));
      for (std::size_t plane = 0; plane < frame.output_count; ++plane) {
        field[(plane * frame.height + row) * frame.width + column] =
            static_cast<float>(outputs[frame.first_output + plane]);
      }
    }
  }
  return field;
}

double rounding_error(Scene scene, std::span<const float> truth) {
  scene.snapshot =
      std::make_shared<const Snapshot>(Snapshot{scene.snapshot->network, jittered(scene.snapshot->weights)});
  return worst_error(View::Scalar, reference_field(scene), truth);
}

double worst_error(View view, std::span<const float> got, std::span<const float> truth, double widest) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  double low = view == View::Rgb ? 0 : view == View::Loom ? -1 : infinity;
  double high = view == View::Rgb || view == View::Loom ? 1 : -infinity;
  const bool clamps = low < high;
  double worst = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (std::isfinite(got[i]) != std::isfinite(truth[i])) return infinity;
    if (!std::isfinite(truth[i])) continue;
    const auto shown = [&](double x) { return clamps ? std::clamp(x, low, high) : x; };
    worst = std::max(worst, std::abs(shown(got[i]) - shown(truth[i])));
    low = std::min(low, shown(truth[i]));
    high = std::max(high, shown(truth[i]));
  }
  return worst == 0 ? 0 : 255 * worst / std::min(widest, high - low);
}

}  // namespace loom
