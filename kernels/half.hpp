#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace loom {

/// The bits of an IEEE binary16 number.
using Half = std::uint16_t;

/// Rounds to nearest even. Unlike cl_half.h's it has no branches, so loops over weights vectorise.
inline Half to_half(float x) {
  const auto size = std::bit_cast<std::int32_t>(std::abs(x));
  constexpr std::int32_t least_normal = 113 << 23;
  constexpr std::int32_t infinity = 0x7c00;
  const std::int32_t normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  // Floats from 0.5 up are as far apart as subnormal halves.
  const auto subnormal = std::bit_cast<std::int32_t>(std::abs(x) + 0.5F) - std::bit_cast<std::int32_t>(0.5F);
  const std::int32_t is_small = size < least_normal ? -1 : 0;
  const std::int32_t nan = size > std::bit_cast<std::int32_t>(INFINITY) ? 0x200 : 0;
  return static_cast<Half>((subnormal & is_small) | (std::min(normal, infinity) & ~is_small) | nan |
                           (std::bit_cast<std::int32_t>(x) >> 16 & 0x8000));
}

}  // namespace loom
