// How the float32 kernel divides its work, for CPU vectors and for any GPU.
#pragma once

#include "kernels/kernel.hpp"

namespace loom {

/// The macros of cl/fp32.cl.
struct Fp32Tiling {
  std::uint32_t lanes = 4;
  std::uint32_t columns = 1;
  std::uint32_t team_x = 1;
  std::uint32_t team_y = 1;
  std::uint32_t group_size = 1;
  std::uint32_t max_block = 8;
  std::string_view arena = "private";
  bool in_registers = false;
  /// The most bytes that the arena may take.
  std::size_t room = SIZE_MAX;
  std::uint32_t groups_per_unit = 64;

  [[nodiscard]] std::uint32_t pixels() const { return lanes * columns * team_x; }
  [[nodiscard]] std::size_t bytes(std::uint32_t rows) const { return sizeof(float) * pixels() * rows; }
  /// The outputs that an item takes at once: many, but with little padding and no idle items.
  [[nodiscard]] std::uint32_t block_for(std::uint32_t width) const;
};

/// The tilings to try, the fastest first. For an exact back end, the last takes an arena of any size.
std::vector<Fp32Tiling> fp32_tilings(const Graph& plan, Backend backend, const DeviceTraits& device);

}  // namespace loom
