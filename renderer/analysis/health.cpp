#include "renderer/analysis/health.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "renderer/analysis/layers.hpp"
#include "renderer/analysis/outputs.hpp"
#include "schema/evaluate.hpp"

namespace loom {
namespace {

void examine_matrix(std::span<const double> weights, LayerHealth& health) {
  double squares = 0;
  for (const double weight : weights) {
    squares += weight * weight;
    if (std::isfinite(weight)) health.reach = std::max(health.reach, std::abs(weight));
  }
  health.norm = std::isfinite(squares) ? std::sqrt(squares) : NAN;
  const double middle = static_cast<double>(health.histogram.size()) / 2;
  const double scale = health.reach > 0 ? middle / health.reach : 0;
  for (const double weight : weights) {
    if (std::isfinite(weight))
      ++health.histogram[std::min(static_cast<std::size_t>(std::max(0.0, middle + weight * scale)),
                                  health.histogram.size() - 1)];
  }
}

double distance(std::span<const double> a, std::span<const double> b) {
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b[i]) * (a[i] - b[i]);
  return std::sqrt(squares);
}

/// What a layer's units do over the samples.
class Activity {
 public:
  Activity(const Graph& graph, const Layer& layer)
      : layer_(layer),
        sigmoid_(layer.squashing && graph[*layer.squashing].op == Op::Sigmoid),
        units_(graph[layer.units].width) {}

  void observe(const Reference& network) {
    for (std::size_t i = 0; i < units_.size(); ++i) {
      const double value = network.values(layer_.units)[i];
      Unit& unit = units_[i];
      unit = {std::min(unit.low, value), std::max(unit.high, value), unit.squashed,
              unit.broken || !std::isfinite(value)};
      if (!layer_.squashing) continue;
      const double bounded = network.values(*layer_.squashing)[i];
      unit.squashed += static_cast<std::size_t>(std::abs(sigmoid_ ? 2 * bounded - 1 : bounded) > 0.99);
    }
  }

  void sum_up(std::size_t samples, LayerHealth& health) const {
    double largest = 0;
    for (const Unit& unit : units_)
      largest = unit.broken ? largest : std::max({largest, -unit.low, unit.high});
    for (const Unit& unit : units_) {
      health.broken += static_cast<double>(unit.broken);
      if (unit.broken) continue;
      // GELU and its kin only come close to zero.
      const bool dead = !layer_.squashing && std::max(-unit.low, unit.high) <= 1e-5 * largest;
      const bool saturated =
          layer_.squashing ? unit.squashed * 10 >= samples * 9 : !dead && unit.low == unit.high;
      health.dead += static_cast<double>(dead);
      health.saturated += static_cast<double>(saturated);
    }
    for (double* share : {&health.dead, &health.saturated, &health.broken})
      *share /= static_cast<double>(units_.size());
  }

 private:
  struct Unit {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    std::size_t squashed = 0;
    bool broken = false;
  };
  Layer layer_;
  bool sigmoid_;
  std::vector<Unit> units_;
};

}  // namespace

Health examine(const Moment& moment, const Snapshot* earlier) {
  const Snapshot& snapshot = *moment.snapshot;
  const Graph& graph = snapshot.network->graph;
  const std::vector<InputRange>& inputs = snapshot.network->inputs;
  const Array* points = has_points(moment) ? moment.points.get() : nullptr;
  constexpr std::size_t affordable_work = 200'000'000;
  Health health{.step = snapshot.step,
                .samples = std::clamp<std::size_t>(affordable_work / (graph.work() + 1), 64, 512),
                .from_points = points != nullptr,
                .layers = {}};

  Reference network(graph, snapshot.weights);
  std::optional<Reference> before;
  if (earlier != nullptr && earlier->network->graph == graph) {
    before.emplace(graph, earlier->weights);
    health.steps = static_cast<std::int64_t>(static_cast<std::uint64_t>(snapshot.step) -
                                             static_cast<std::uint64_t>(earlier->step));
  }
  std::vector<Activity> activities;
  for (const Layer& layer : layers_of(*snapshot.network)) {
    const NodeId matrix = graph[layer.linear].args[1];
    LayerHealth& each = health.layers.emplace_back(layer.name, graph[matrix].width, graph[matrix].rows);
    examine_matrix(network.values(matrix), each);
    if (before) each.update = distance(network.values(matrix), before->values(matrix));
    activities.emplace_back(graph, layer);
  }

  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): the same samples at every step
  std::uniform_real_distribution<double> share;
  std::vector<double> point(inputs.size());
  for (std::size_t sample = 0; sample < health.samples; ++sample) {
    const std::size_t row = points != nullptr ? sample * points->rows / health.samples : 0;
    for (std::size_t i = 0; i < point.size(); ++i) {
      point[i] = points != nullptr ? points->values[row * points->columns + i]
                                   : std::lerp(inputs[i].low, inputs[i].high, share(random));
    }
    if (!std::ranges::all_of(point, [](double x) { return std::isfinite(x); })) continue;
    network(point);
    for (Activity& activity : activities) activity.observe(network);
  }
  for (std::size_t i = 0; i < activities.size(); ++i) activities[i].sum_up(health.samples, health.layers[i]);
  return health;
}

}  // namespace loom
