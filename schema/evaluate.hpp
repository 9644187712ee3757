#pragma once

#include <memory>
#include <span>
#include <vector>

#include "schema/graph.hpp"

namespace loom {

/// The plain float64 meaning of a graph: the oracle for captures and kernels, and the source of the
/// values that kernels pack. The graph must outlive it.
class Reference {
 public:
  /// Evaluates each node that does not depend on the input. Weights nodes take their values from
  /// `weights` and, once that is used up, from `more_weights`.
  Reference(const Graph& graph, std::span<const float> weights, std::span<const double> more_weights = {});

  /// The outputs at one point.
  std::vector<double> operator()(std::span<const double> input);

  /// A node's values, row-major: at the last point, if they depend on one.
  [[nodiscard]] std::span<const double> values(NodeId id) const { return *values_[id]; }

 private:
  using Values = std::shared_ptr<const std::vector<double>>;
  [[nodiscard]] Values compute(const Node& node) const;
  void linear(const Node& node, std::span<double> out) const;
  void elementwise(const Node& node, std::span<double> out) const;

  const Graph* graph_;
  std::vector<Values> values_;
};

/// Each weight moved by up to 64 of float32's last places. What that does to the outputs is more than
/// rounding can, so it tells a sensitive network from a wrong evaluation.
std::vector<float> jittered(std::vector<float> weights);

}  // namespace loom
