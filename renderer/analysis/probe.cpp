#include "renderer/analysis/probe.hpp"

#include <format>

#include "renderer/analysis/layers.hpp"
#include "renderer/views/target.hpp"

namespace loom {

Reference& Prober::Widened::of(const std::shared_ptr<const Snapshot>& wanted) {
  if (snapshot != wanted) network = std::make_unique<Reference>(wanted->network->graph, wanted->weights);
  snapshot = wanted;
  return *network;
}

Probe Prober::at(const Scene& scene, const std::vector<double>& point) {
  Reference& network = current_.of(scene.snapshot);
  Probe probe{point, network(point)};
  const std::uint32_t output = scene.style.output;
  if (scene.view == View::Neurons && scene.style.unit) {
    const Layer layer = layers_of(scene.network())[scene.style.layer];
    probe.extras.emplace_back(std::format("unit {}", *scene.style.unit),
                              network.values(layer.units)[*scene.style.unit]);
  }
  if (const double cell = scene.target ? target_cell(scene, point, output) : NAN; std::isfinite(cell))
    probe.extras.emplace_back("target's cell", cell);
  if (scene.pinned)
    probe.extras.emplace_back("change", probe.outputs[output] - pinned_.of(scene.pinned)(point)[output]);
  return probe;
}

}  // namespace loom
