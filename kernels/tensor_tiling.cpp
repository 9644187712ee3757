#include "kernels/tensor_tiling.hpp"

#include <algorithm>

namespace loom {

bool suits_tensor_cores(const Graph& plan, Backend backend) {
  // One wgmma does the work of up to 32 mma.sync, and the time to build follows the instructions.
  const std::size_t most_work = backend == Backend::wgmma ? 2'500'000 : 1'500'000;
  constexpr std::size_t most_features = 32768;
  std::size_t features = 0;
  for (const Node& node : plan.nodes()) features += node.varies ? std::max(node.width, 8U) : 0;
  return plan.work() <= most_work && features <= most_features && plan.output().width <= 256;
}

std::optional<TensorTiling> tensor_tiling(std::uint32_t values, Backend backend) {
  // What ptxas needs besides the values.
  constexpr std::uint32_t others = 32;
  constexpr std::uint32_t most_registers = 255;
  if (values + others > most_registers) return {};

  // A second strip shares each load of weights with the first. wgmma loads none, and prefers more warps.
  const bool wgmma = backend == Backend::wgmma;
  const std::uint32_t strips = 2 * values + others <= (wgmma ? 64 : 168) ? 2 : 1;
  // As many warps as fit, so that the activations of some hide behind the products of others. Each lane of
  // a multiprocessor's four quarters has 512 registers.
  const std::uint32_t registers = 8 * divide_up(strips * values + others, 8);
  return TensorTiling{.strips = strips, .warps = 4 * std::min(512 / registers, wgmma ? 8U : 6U)};
}

}  // namespace loom
