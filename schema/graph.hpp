#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "schema/ops.hpp"

namespace loom {

using NodeId = std::uint32_t;

/// See Node in pixelloom.fbs.
struct Node {
  Op op = Op::Input;
  std::uint32_t rows = 1;
  std::uint32_t width = 0;
  std::vector<NodeId> args = {};
  std::vector<std::uint32_t> indices = {};
  /// Whether it depends on the input. Derived by Graph.
  bool varies = false;

  [[nodiscard]] std::size_t size() const { return std::size_t{rows} * width; }
  [[nodiscard]] OpKind kind() const { return describe(op).kind; }
  bool operator==(const Node&) const = default;
};

/// The function of one input point. It is consistent by construction: adding a node checks it.
class Graph {
 public:
  /// Adds a node whose shape is stated, and throws unless its args give that shape.
  NodeId add(Node node);

  /// The input point. A kernel plan also passes three vectors, for u * args[0] + v * args[1] + args[2].
  NodeId input(std::uint32_t width, std::vector<NodeId> plane = {});
  NodeId weights(std::uint32_t rows, std::uint32_t width);
  /// A linear, reducing or elementwise op.
  NodeId apply(Op op, std::vector<NodeId> args);
  NodeId gather(std::vector<NodeId> args, std::vector<std::uint32_t> indices);
  NodeId strided(NodeId arg, std::uint32_t rows, std::uint32_t width, std::uint32_t offset,
                 std::uint32_t row_step, std::uint32_t column_step);

  /// Which nodes `output` depends on, itself included.
  [[nodiscard]] std::vector<bool> needed_by(NodeId output) const;
  /// The marked nodes, in the same order. Their arguments must be marked too.
  [[nodiscard]] Graph subset(const std::vector<bool>& keep) const;
  /// How many times each node is an argument.
  [[nodiscard]] std::vector<std::uint32_t> uses() const;
  /// For each result of a Gather node: the arg that it comes from, and its place there.
  [[nodiscard]] std::vector<std::pair<NodeId, std::uint32_t>> sources(const Node& gather) const;

  [[nodiscard]] std::size_t weight_count() const;
  /// Multiplications per input point, counting other ops as one a value.
  [[nodiscard]] std::size_t work() const;
  /// Throws if it is too large for a renderer.
  void check_limits() const;

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  [[nodiscard]] NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  [[nodiscard]] const Node& output() const { return nodes_.back(); }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  bool operator==(const Graph&) const = default;

 private:
  struct Shape {
    std::uint32_t rows;
    std::uint32_t width;
  };
  [[nodiscard]] Shape shape_of(const Node& node) const;
  [[nodiscard]] Shape linear_shape(const Node& node) const;
  [[nodiscard]] Shape broadcast_shape(const Node& node) const;
  [[nodiscard]] std::size_t work(const Node& node) const;
  void require(bool holds, const Node& node, std::string_view problem) const;

  std::vector<Node> nodes_;
};

}  // namespace loom
