#include "renderer/analysis/layers.hpp"

#include <algorithm>
#include <cmath>
#include <format>

namespace loom {
namespace {

bool is_layer(const Node& node) { return node.varies && node.op == Op::Linear; }

bool is_arithmetic(Op op) { return op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::Div; }

/// For each node: the name of the first named weights that it is made of, if it is a constant.
std::vector<std::string_view> constant_names(const Network& network) {
  std::vector<std::string_view> names(network.graph.size());
  std::size_t next = 0;
  for (NodeId id = 0; id < network.graph.size() && !network.weight_names.empty(); ++id) {
    const Node& node = network.graph[id];
    if (node.op == Op::Weights) names[id] = network.weight_names[next++];
    for (const NodeId arg : node.args) {
      if (!node.varies && names[id].empty()) names[id] = names[arg];
    }
  }
  return names;
}

/// Follows a product through norms and activations, and stops where its values meet those of another layer.
void follow(const Graph& graph, Layer& layer, bool is_last) {
  std::vector<bool> own(graph.size());
  own[layer.linear] = true;
  bool activated = false;
  for (NodeId id = layer.linear + 1; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const auto varying = std::ranges::count_if(node.args, [&](NodeId arg) { return graph[arg].varies; });
    // A reduction after the activation belongs to the next layer's norm.
    const bool fits =
        node.kind() == OpKind::elementwise || (node.kind() == OpKind::reduce && (is_last || !activated));
    own[id] = fits && varying > 0 &&
              varying == std::ranges::count_if(node.args, [&](NodeId arg) { return own[arg]; });
    if (!own[id] || node.width != graph[layer.linear].width) continue;
    layer.units = id;
    activated = activated || !is_arithmetic(node.op);
    if (node.op == Op::Tanh || node.op == Op::Sigmoid) {
      layer.squashing = id;
    } else if (varying > 1 || !is_arithmetic(node.op)) {
      layer.squashing.reset();  // As in SiLU, where the sigmoid is only a gate.
    }
  }
}

}  // namespace

std::vector<Layer> layers_of(const Network& network) {
  const std::vector<std::string_view> names = constant_names(network);
  std::vector<Layer> layers;
  for (NodeId id = 0; id < network.graph.size(); ++id) {
    if (!is_layer(network.graph[id])) continue;
    std::string_view name = names[network.graph[id].args[1]];
    name = name.substr(0, std::min(name.find(".parametrizations."), name.rfind(".weight")));
    const bool numbered = name.find_first_not_of("0123456789") == std::string_view::npos && !name.empty();
    layers.push_back({name.empty() || name == "weight" ? std::format("layer {}", layers.size())
                      : numbered                       ? std::format("module {}", name)
                                                       : std::string(name),
                      id, id});
  }
  for (Layer& layer : layers) follow(network.graph, layer, &layer == &layers.back());
  return layers;
}

std::shared_ptr<const Snapshot> up_to(const Snapshot& snapshot, const Layer& layer) {
  const Graph& graph = snapshot.network->graph;
  const std::vector<bool> needed = graph.needed_by(layer.units);
  auto network = std::make_shared<Network>(graph.subset(needed), snapshot.network->inputs);
  for (std::uint32_t unit = 0; unit < graph[layer.units].width; ++unit)
    network->outputs.push_back(std::format("unit {}", unit));
  auto part = std::make_shared<Snapshot>(std::move(network));
  auto from = snapshot.weights.begin();
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph[id].op != Op::Weights) continue;
    const auto end = from + static_cast<std::ptrdiff_t>(graph[id].size());
    if (needed[id]) part->weights.insert(part->weights.end(), from, end);
    from = end;
  }
  return part;
}

std::string describe_breakage(const Snapshot& snapshot) {
  const Network& network = *snapshot.network;
  const Graph& graph = network.graph;
  const std::size_t place = snapshot.first_broken.value_or(0);
  const std::string_view what = std::isnan(snapshot.weights[place]) ? "NaN" : "Infinity";
  NodeId id = 0;
  for (std::size_t end = 0; (end += graph[id].op == Op::Weights ? graph[id].size() : 0) <= place;) ++id;
  if (const std::string_view name = constant_names(network)[id]; !name.empty())
    return std::format("{} in {}", what, name);
  for (const Layer& layer : layers_of(network)) {
    if (graph.needed_by(layer.units)[id]) return std::format("{} in {}", what, layer.name);
  }
  return std::format("{} in the weights", what);
}

}  // namespace loom
