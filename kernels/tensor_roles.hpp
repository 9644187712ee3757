// What a tensor-core kernel needs to know of each node before it writes any.
#pragma once

#include <optional>
#include <string_view>

#include "schema/graph.hpp"

namespace loom {

/// A function of cl/halves.cl, whose argument is the op's times `scale`.
struct HalfActivation {
  Op op;
  std::string_view function;
  double scale = 1;
  /// Of the whole plan, for this function to be used.
  std::ptrdiff_t most_products = PTRDIFF_MAX;
};

struct TensorRole {
  /// Set for an activation between two products, which is worked out on half-precision sums.
  const HalfActivation* in_halves = nullptr;
  /// Whether it is the argument of such an activation.
  bool half_sums = false;
  /// Whether it is wide, and is read again after a sum has gone through all of its features.
  bool lingers = false;
  /// If it lingers right through a product, the last product or reduction to read it before then.
  std::optional<NodeId> last_step_before_product;
};

std::vector<TensorRole> tensor_roles(const Graph& plan);

}  // namespace loom
