// Which weights a part of a tensor-core product takes.
#pragma once

#include "kernels/products.hpp"

namespace loom {

/// A node and the number of one of its fragments. See cl/fragments.cl.
using Fragment = std::pair<NodeId, std::uint32_t>;

/// The fragments that feed a product. The weights follow a Gather's order, so that the values need not move.
struct Operand {
  /// Empty for a plane, whose only operand is the point.
  Operand(const Graph& graph, const Node& product);

  std::vector<Fragment> fragments;
  /// For each of the product's inputs, its place among the features of those fragments.
  std::vector<std::uint32_t> places;
};

/// Some neighbouring fragments of a plane or a Linear node, each value of which is wanted times `scale`.
class Chunk {
 public:
  Chunk(Node node, std::uint32_t first, std::uint32_t fragments, double scale)
      : node_(std::move(node)), first_(first), fragments_(fragments), scale_(scale) {}

  /// The weights for `count` fragments of the operand from `start` on, and perhaps for the point after them.
  [[nodiscard]] Products::Row row(const Operand& operand, std::uint32_t start, std::uint32_t count,
                                  bool with_point) const;
  /// In runs of four fragments, within which a lane's four pairs adjoin. Returns their offset.
  std::uint32_t add_half_biases(WeightLayout& layout) const;

 private:
  [[nodiscard]] std::size_t feature(std::size_t output) const;
  void point_weights(const Reference& constants, std::uint32_t output, float* to) const;

  Node node_;
  std::uint32_t first_;
  std::uint32_t fragments_;
  double scale_;
};

}  // namespace loom
