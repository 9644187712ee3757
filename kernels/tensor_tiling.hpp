// Fits a tensor-core kernel to the register file of an NVIDIA multiprocessor.
#pragma once

#include "kernels/kernel.hpp"

namespace loom {

/// One group fills a multiprocessor.
struct TensorTiling {
  /// Runs of 16 pixels that a warp takes at once.
  std::uint32_t strips = 1;
  std::uint32_t warps = 4;
};

/// Whether the plan is small enough to unroll.
bool suits_tensor_cores(const Graph& plan, Backend backend);

/// For the registers that one strip's values take at once. Nothing if they are too many.
std::optional<TensorTiling> tensor_tiling(std::uint32_t values, Backend backend);

}  // namespace loom
