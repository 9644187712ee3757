// What a tensor-core kernel needs to know of each node before it writes any.
#pragma once

#include <string_view>

#include "schema/graph.hpp"

namespace loom {

/// A function of cl/halves.cl, whose argument is the op's times `scale`.
struct HalfActivation {
  Op op;
  std::string_view function;
  double scale;
};

struct TensorRole {
  /// Set for an activation between two products, which is worked out on half-precision sums.
  const HalfActivation* in_halves = nullptr;
  /// Whether it is the argument of such an activation.
  bool half_sums = false;
  /// Whether it is wide, and is read again after a sum has gone through all of its features.
  bool lingers = false;
};

std::vector<TensorRole> tensor_roles(const Graph& plan);

}  // namespace loom
