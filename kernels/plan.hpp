#pragma once

#include <span>

#include "schema/evaluate.hpp"
#include "schema/snapshot.hpp"

namespace loom {

/// The plane through a network's inputs that a picture shows: (u, v) is the point
/// origin + u * right + v * up.
struct Slice {
  std::vector<double> right;
  std::vector<double> up;
  std::vector<double> origin;

  [[nodiscard]] std::vector<double> point(double u, double v) const;
};

/// A graph rewritten as a function of (u, v), with all the work that can be moved out of the pixels
/// moved into nodes that run once per snapshot.
///
/// Whatever is still affine in (u, v) becomes one Input node (a "plane"), so a first layer costs two
/// multiplications a unit however many inputs there are. Scales and shifts after a Linear node go into
/// its weights. The plan depends on the graph alone: weights and the slice change only its constants.
class Plan {
 public:
  explicit Plan(const Graph& source);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// Evaluates the nodes that run once per snapshot.
  [[nodiscard]] Reference constants(std::span<const float> weights, const Slice& slice) const;

 private:
  Graph graph_;
};

}  // namespace loom
