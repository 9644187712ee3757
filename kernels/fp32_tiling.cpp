#include "kernels/fp32_tiling.hpp"

#include <algorithm>

namespace loom {
namespace {

/// An item's time for one input of a layer, where a product of one vector takes 4.
std::size_t cost(const Fp32Tiling& tiling, std::uint32_t width, std::uint32_t block) {
  const std::size_t loads = tiling.team_y == 1 ? 2 : 4 * tiling.columns + 8 * divide_up(block, 4);
  return divide_up(divide_up(width, block), tiling.team_y) * (4 * tiling.columns * block + loads);
}

double cost_per_pixel(const Fp32Tiling& tiling, const Graph& plan) {
  std::size_t total = 0;
  for (const Node& node : plan.nodes()) {
    if (node.varies && node.op == Op::Linear)
      total += plan[node.args[0]].width * cost(tiling, node.width, tiling.block_for(node.width));
  }
  return static_cast<double>(total) * tiling.group_size / tiling.pixels();
}

std::vector<Fp32Tiling> cpu_tilings(const DeviceTraits& device) {
  // 6 x 4 sums fill AVX-512's 32 registers, and 6 x 2 the 16 of AVX2.
  Fp32Tiling vectors{
      .lanes = device.vector_width, .columns = device.vector_width == 16 ? 4U : 2U, .max_block = 6};
  Fp32Tiling spilled = vectors;
  spilled.arena = "global";
  spilled.groups_per_unit = 4;
  vectors.room = std::size_t{256} << 10;
  return {vectors, spilled};
}

std::vector<Fp32Tiling> team_tilings(const Graph& plan, const DeviceTraits& device) {
  constexpr std::uint32_t group_size = 128;
  std::vector<Fp32Tiling> teams;
  for (const std::uint32_t columns : {2U, 1U}) {
    for (const std::uint32_t team_y : {4U, 8U, 16U, 32U, 64U, 128U}) {
      const Fp32Tiling team{.columns = columns,
                            .team_x = group_size / team_y,
                            .team_y = team_y,
                            .group_size = group_size,
                            .arena = "local",
                            .room = std::min<std::size_t>(device.local_bytes, 49152)};
      // With fewer pixels, the weights come from memory too often.
      if (team.pixels() >= 8) teams.push_back(team);
    }
  }
  std::ranges::stable_sort(teams, {}, [&](const Fp32Tiling& team) { return cost_per_pixel(team, plan); });
  teams.push_back(
      {.columns = 2, .team_x = 16, .team_y = 16, .group_size = 256, .arena = "global", .groups_per_unit = 2});
  return teams;
}

}  // namespace

std::uint32_t Fp32Tiling::block_for(std::uint32_t width) const {
  std::uint32_t best = max_block;
  for (std::uint32_t block = best - 1; block > 0; --block)
    best = cost(*this, width, block) < cost(*this, width, best) ? block : best;
  return best;
}

std::vector<Fp32Tiling> fp32_tilings(const Graph& plan, Backend backend, const DeviceTraits& device) {
  if (backend == Backend::cpu) return cpu_tilings(device);
  std::vector<Fp32Tiling> tilings;
  constexpr std::size_t most_unrolled = 2048;
  for (const std::uint32_t lanes : {4U, 2U}) {
    if (plan.work() > most_unrolled) break;
    tilings.push_back({.lanes = lanes,
                       .group_size = 128,
                       .in_registers = true,
                       .room = 128 * sizeof(float),
                       .groups_per_unit = 6});
  }
  if (is_exact(backend)) std::ranges::copy(team_tilings(plan, device), std::back_inserter(tilings));
  return tilings;
}

}  // namespace loom
