#include "kernels/tensor_tiling.hpp"

#include <algorithm>

namespace loom {
namespace {

/// The most registers that one strip's values take at once: a half per feature, or a quarter once packed.
std::uint32_t peak_registers(const Graph& plan) {
  const std::vector<bool> piecewise = piecewise_operands(plan);
  const auto registers = [&](NodeId id) {
    return plan[id].varies && !piecewise[id] ? 4 * divide_up(plan[id].width, 8) : 0;
  };
  constexpr std::uint32_t one_piece = 32;
  std::vector<std::uint32_t> unread = plan.uses();
  std::uint32_t live = 0;
  std::uint32_t peak = 0;
  for (NodeId id = 0; id < plan.size(); ++id) {
    const Node& node = plan[id];
    if (!node.varies) continue;
    for (const NodeId arg : node.args) live -= --unread[arg] == 0 ? registers(arg) : 0;
    live += registers(id);
    const std::uint32_t operand = node.op != Op::Linear     ? 0
                                  : piecewise[node.args[0]] ? one_piece
                                                            : registers(node.args[0]) / 2;
    peak = std::max(peak, live + operand);
  }
  return peak;
}

}  // namespace

std::vector<bool> piecewise_operands(const Graph& plan) {
  constexpr std::uint32_t widest_held = 128;
  std::vector<bool> from_planes(plan.size());
  std::vector<bool> piecewise(plan.size());
  for (NodeId id = 0; id < plan.size(); ++id) {
    const Node& node = plan[id];
    const bool sums = node.kind() == OpKind::linear || node.kind() == OpKind::reduce;
    from_planes[id] = !node.varies ||
                      (!sums && std::ranges::all_of(node.args, [&](NodeId arg) { return from_planes[arg]; }));
    piecewise[id] = node.varies && from_planes[id] && node.width > widest_held;
  }
  return piecewise;
}

std::optional<TensorTiling> tensor_tiling(const Graph& plan, Backend backend) {
  constexpr std::size_t least_work = 64;
  constexpr std::size_t most_work = 1'500'000;
  constexpr std::size_t most_features = 32768;
  // Past 255 some spill, which still beats float32.
  constexpr std::uint32_t most_registers = 400;
  std::size_t features = 0;
  for (const Node& node : plan.nodes()) features += node.varies ? std::max(node.width, 8U) : 0;
  const std::uint32_t values = peak_registers(plan);
  if (plan.work() < least_work || plan.work() > most_work || features > most_features ||
      values > most_registers || plan.output().width > 256) {
    return {};
  }

  // Each wgmma waits on a whole warpgroup, which narrow layers cannot hide.
  constexpr std::uint32_t narrow = 24;
  if (backend == Backend::wgmma && values <= narrow) return {};

  TensorTiling tiling;
  if (backend == Backend::mma) {
    // More strips share each load of weights.
    tiling = {.strips = values <= narrow ? 4U : values <= 100 ? 2U : 1U, .warps = 4, .groups_per_unit = 12};
  } else {
    // As many warpgroups as fit, so that one's activations hide behind another's products.
    // ptxas needs about 30 registers besides the values, and a spill costs fourfold.
    tiling.warps = 4 * std::clamp(512 / (8 * divide_up(values + 30, 8)), 2U, 6U);
  }
  return tiling;
}

}  // namespace loom
