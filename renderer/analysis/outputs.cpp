#include "renderer/analysis/outputs.hpp"

#include <algorithm>
#include <cmath>

#include "schema/text.hpp"

namespace loom {
namespace {

/// Whether a node is made of a sum by `op` alone, as 1 / sum and log(sum) are.
bool is_of_a_sum(const Graph& graph, const Node& node, Op op) {
  return node.op == op && graph[node.args.back()].op == Op::Sum;
}

OutputKind kind_of(const Graph& graph, const Node& node) {
  const auto arg = [&](std::size_t i) -> const Node& { return graph[node.args[i]]; };
  switch (node.op) {
    case Op::Sigmoid: return OutputKind::chances;
    case Op::Mul:
    case Op::Div:
      if (arg(0).op == Op::Exp &&
          (node.op == Op::Div ? arg(1).op == Op::Sum : is_of_a_sum(graph, arg(1), Op::Div)))
        return OutputKind::probabilities;
      break;
    case Op::Sub:
      if (is_of_a_sum(graph, arg(1), Op::Log)) return OutputKind::log_probabilities;
      break;
    case Op::Gather:
      // A classifier of two classes gives 1 - p and p.
      if (node.args.size() == 2 && node.width == 2 &&
          (arg(0).op == Op::Sigmoid) != (arg(1).op == Op::Sigmoid)) {
        const bool second = arg(1).op == Op::Sigmoid;
        const Node& other = arg(second ? 0 : 1);
        if (other.op == Op::Sub && other.args[1] == node.args[second ? 1 : 0])
          return OutputKind::probabilities;
      }
      if (node.args.size() == 1 && node.width == arg(0).width) return kind_of(graph, arg(0));
      break;
    default: break;
  }
  return OutputKind::values;
}

/// Three outputs are a colour unless their names say otherwise.
bool looks_like_colour(const Network& network) {
  if (network.outputs.size() != 3) return false;
  const std::string first = lowercase(network.outputs[0]);
  return first == "r" || first == "red" || first.ends_with('0') || first.ends_with("0]");
}

bool labels_fit_the_outputs(const Moment& moment) {
  if (!has_points(moment)) return false;
  const std::size_t row_step = moment.points->rows / 2048 | 1;  // This runs at every frame.
  return class_labels(*moment.points, row_step).size() ==
         std::max<std::size_t>(2, moment.snapshot->network->outputs.size());
}

}  // namespace

OutputKind output_kind(const Graph& graph) { return kind_of(graph, graph.output()); }

std::vector<float> class_labels(const Array& points, std::size_t row_step) {
  constexpr std::size_t most_classes = 100;
  std::vector<float> labels;
  for (std::size_t i = points.columns - 1; i < points.values.size(); i += row_step * points.columns) {
    const float label = points.values[i];
    if (std::isnan(label)) continue;
    const auto place = std::ranges::lower_bound(labels, label);
    if (place != labels.end() && *place == label) continue;
    if (label != std::floor(label) || labels.size() == most_classes) return {};
    labels.insert(place, label);
  }
  return labels;
}

bool has_points(const Moment& moment) {
  return moment.points && moment.points->columns == moment.snapshot->network->inputs.size() + 1 &&
         moment.points->channels == 1;
}

bool has_target(const Moment& moment) {
  return moment.target && moment.target->channels <= moment.snapshot->network->outputs.size();
}

std::string view_mismatch(View view, const Moment& moment) {
  if ((view == View::Target || view == View::Error) && !has_target(moment))
    return "the " + view_name(view) + " view needs a reference array; the publisher sends one with target()";
  return view_mismatch(view, *moment.snapshot->network);
}

View resolve_view(View wanted, const Moment& moment) {
  const Network& network = *moment.snapshot->network;
  for (const View view : {wanted, network.view}) {
    if (view != View::Auto && view_mismatch(view, moment).empty()) return view;
  }
  if (network.inputs.size() == 1) return View::Curve;
  const OutputKind kind = output_kind(network.graph);
  if (kind == OutputKind::probabilities || kind == OutputKind::log_probabilities ||
      labels_fit_the_outputs(moment))
    return View::Classes;
  return looks_like_colour(network) ? View::Rgb : View::Scalar;
}

}  // namespace loom
