// Fits a plan to the register file of an NVIDIA multiprocessor.
#pragma once

#include "kernels/kernel.hpp"

namespace loom {

struct TensorTiling {
  /// Runs of 16 pixels that a warp takes at once.
  std::uint32_t strips = 1;
  std::uint32_t warps = 4;
  std::uint32_t groups_per_unit = 1;
};

/// Marks the wide nodes that follow from planes without any sum, such as Fourier features or a first
/// layer. A product makes such an operand piece by piece, and never holds all of it.
std::vector<bool> piecewise_operands(const Graph& plan);

/// Nothing if the plan is too wide for registers, too long to unroll, or too small to gain.
std::optional<TensorTiling> tensor_tiling(const Graph& plan, Backend backend);

}  // namespace loom
