// The one definition of each op, read by validation, the reference evaluator and the kernel generators.
#pragma once

#include <cstdint>
#include <string_view>

#include "schema/pixelloom_generated.h"

namespace loom {

using wire::Op;

enum class OpKind : std::uint8_t {
  input,
  weights,
  linear,       ///< x[r, k], weights[n, k] and an optional bias[1, n] give [r, n].
  gather,       ///< Picks elements of its concatenated args.
  strided,      ///< Reshapes, transposes or slices a node that does not depend on the input.
  reduce,       ///< Folds each row with `fold`.
  elementwise,  ///< Broadcasts args of one row or one column.
};

struct OpInfo {
  Op op;
  OpKind kind;
  std::size_t arity = 0;
  double (*apply)(double a, double b, double c) = nullptr;
  /// OpenCL C, for scalars and vectors alike, with {0}, {1} and {2} for args. See kernels/cl/math.cl.
  std::string_view code = {};
  Op fold = Op::Add;
};

/// Throws for a value that is not in the enum.
const OpInfo& describe(Op op);

}  // namespace loom
