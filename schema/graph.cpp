#include "schema/graph.hpp"

#include <algorithm>

#include "schema/error.hpp"
#include "schema/limits.hpp"

namespace loom {
namespace {

void check_limit(std::size_t count, std::size_t limit, std::string_view what) {
  if (count > limit) fail(Fault::TooLarge, "the network has {} {}; the limit is {}", count, what, limit);
}

}  // namespace

void Graph::require(bool holds, const Node& node, std::string_view problem) const {
  if (!holds) fail(Fault::Invalid, "node {} ({}) {}", size(), wire::EnumNameOp(node.op), problem);
}

Graph::Shape Graph::linear_shape(const Node& node) const {
  require(node.args.size() == 2 || node.args.size() == 3, node, "needs a value, weights and at most a bias");
  const Node& x = nodes_[node.args[0]];
  const Node& matrix = nodes_[node.args[1]];
  require(!matrix.varies, node, "has weights that depend on the input");
  require(matrix.width == x.width, node, "has weights of another width than its value");
  if (node.args.size() == 3) {
    const Node& bias = nodes_[node.args[2]];
    require(!bias.varies && bias.rows == 1 && bias.width == matrix.rows, node, "needs one bias per output");
  }
  return {x.rows, matrix.rows};
}

Graph::Shape Graph::broadcast_shape(const Node& node) const {
  Shape shape{1, 1};
  for (const NodeId id : node.args) {
    shape = {std::max(shape.rows, nodes_[id].rows), std::max(shape.width, nodes_[id].width)};
  }
  for (const NodeId id : node.args) {
    const Node& arg = nodes_[id];
    require((arg.rows == 1 || arg.rows == shape.rows) && (arg.width == 1 || arg.width == shape.width), node,
            "has arguments that do not broadcast");
  }
  return shape;
}

Graph::Shape Graph::shape_of(const Node& node) const {
  const OpInfo& info = describe(node.op);
  for (const NodeId id : node.args) require(id < size(), node, "uses a node that does not come before it");
  require(info.arity == 0 || info.arity == node.args.size(), node, "has the wrong number of arguments");
  require(node.indices.empty() || info.kind == OpKind::gather || info.kind == OpKind::strided, node,
          "takes no indices");
  switch (info.kind) {
    case OpKind::input: return {1, node.width};
    case OpKind::weights:
      require(node.args.empty(), node, "takes no arguments");
      return {node.rows, node.width};
    case OpKind::linear: return linear_shape(node);
    case OpKind::gather: {
      std::size_t available = 0;
      for (const NodeId id : node.args) available += nodes_[id].size();
      require(std::ranges::all_of(node.indices, [&](auto index) { return index < available; }), node,
              "picks an element past its arguments");
      return {1, static_cast<std::uint32_t>(node.indices.size())};
    }
    case OpKind::strided: {
      const Node& arg = nodes_[node.args[0]];
      require(!arg.varies && node.indices.size() == 3, node, "needs a constant, an offset and two steps");
      const std::size_t last = node.indices[0] + (std::size_t{node.rows} - 1) * node.indices[1] +
                               (std::size_t{node.width} - 1) * node.indices[2];
      require(last < arg.size(), node, "reads past its argument");
      return {node.rows, node.width};
    }
    case OpKind::reduce: return {nodes_[node.args[0]].rows, 1};
    case OpKind::elementwise: break;
  }
  return broadcast_shape(node);
}

NodeId Graph::add(Node node) {
  // First, so that no product of sizes below can overflow.
  check_limit(node.size(), limits::constant_values, "values in one node");
  const Shape shape = shape_of(node);
  require(node.size() > 0, node, "is empty");
  require(shape.rows == node.rows && shape.width == node.width, node,
          "has another shape than its arguments give");
  node.varies =
      node.op == Op::Input || std::ranges::any_of(node.args, [&](auto id) { return nodes_[id].varies; });
  require(!node.varies || node.rows == 1, node, "depends on the input but has several rows");
  nodes_.push_back(std::move(node));
  return size() - 1;
}

NodeId Graph::input(std::uint32_t width, std::vector<NodeId> plane) {
  return add({.op = Op::Input, .width = width, .args = std::move(plane)});
}

NodeId Graph::weights(std::uint32_t rows, std::uint32_t width) {
  return add({.op = Op::Weights, .rows = rows, .width = width});
}

NodeId Graph::apply(Op op, std::vector<NodeId> args) {
  Node node{.op = op, .args = std::move(args)};
  const Shape shape = shape_of(node);
  node.rows = shape.rows;
  node.width = shape.width;
  return add(std::move(node));
}

NodeId Graph::gather(std::vector<NodeId> args, std::vector<std::uint32_t> indices) {
  const auto width = static_cast<std::uint32_t>(indices.size());
  return add({.op = Op::Gather, .width = width, .args = std::move(args), .indices = std::move(indices)});
}

NodeId Graph::strided(NodeId arg, std::uint32_t rows, std::uint32_t width, std::uint32_t offset,
                      std::uint32_t row_step, std::uint32_t column_step) {
  return add({Op::Strided, rows, width, {arg}, {offset, row_step, column_step}});
}

std::vector<bool> Graph::needed_by(NodeId output) const {
  std::vector<bool> needed(size());
  needed[output] = true;
  for (NodeId id = output; id > 0; --id) {
    if (!needed[id]) continue;
    for (const NodeId arg : nodes_[id].args) needed[arg] = true;
  }
  return needed;
}

Graph Graph::subset(const std::vector<bool>& keep) const {
  std::vector<NodeId> moved(size());
  Graph result;
  for (NodeId id = 0; id < size(); ++id) {
    if (!keep[id]) continue;
    moved[id] = result.size();
    for (NodeId& arg : result.nodes_.emplace_back(nodes_[id]).args) arg = moved[arg];
  }
  return result;
}

std::vector<std::uint32_t> Graph::uses() const {
  std::vector<std::uint32_t> counts(size());
  for (const Node& node : nodes_) {
    for (const NodeId arg : node.args) ++counts[arg];
  }
  return counts;
}

std::vector<std::pair<NodeId, std::uint32_t>> Graph::sources(const Node& gather) const {
  std::vector<std::size_t> starts{0};
  for (const NodeId arg : gather.args) starts.push_back(starts.back() + nodes_[arg].size());
  std::vector<std::pair<NodeId, std::uint32_t>> result;
  result.reserve(gather.indices.size());
  for (const std::uint32_t index : gather.indices) {
    const auto start = std::ranges::upper_bound(starts, index) - 1;
    result.emplace_back(gather.args[start - starts.begin()], index - *start);
  }
  return result;
}

std::size_t Graph::weight_count() const {
  std::size_t count = 0;
  for (const Node& node : nodes_) count += node.op == Op::Weights ? node.size() : 0;
  return count;
}

std::size_t Graph::work(const Node& node) const {
  const bool reads_rows = node.kind() == OpKind::linear || node.kind() == OpKind::reduce;
  return node.size() * (reads_rows ? nodes_[node.args[0]].width : 1);
}

std::size_t Graph::work() const {
  std::size_t total = 0;
  for (const Node& node : nodes_) total += node.varies ? work(node) : 0;
  return total;
}

void Graph::check_limits() const {
  check_limit(nodes_.size(), limits::nodes, "nodes");
  check_limit(weight_count(), limits::weights, "weights");
  std::size_t features = 0;
  std::size_t constants = 0;
  std::size_t constant_work = 0;
  std::size_t indices = 0;
  for (const Node& node : nodes_) {
    if (node.varies) check_limit(node.width, limits::width, "values in one layer");
    (node.varies ? features : constants) += node.size();
    constant_work += node.varies ? 0 : work(node);
    indices += node.args.size() + node.indices.size();
  }
  check_limit(output().size(), limits::width, "outputs");
  check_limit(features, limits::features, "values per pixel");
  check_limit(work(), limits::multiplications_per_pixel, "multiplications per pixel");
  check_limit(constants, limits::constant_values, "values derived from its weights");
  check_limit(constant_work, limits::constant_multiplications, "multiplications among its weights");
  check_limit(indices, limits::indices, "indices");
}

}  // namespace loom
