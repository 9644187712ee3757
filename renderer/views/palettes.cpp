#include "renderer/views/palettes.hpp"

#include <algorithm>
#include <cmath>

namespace loom {
namespace {

using Stops = std::array<std::uint32_t, 9>;

Stops stops_of(Palette palette) {
  switch (palette) {
    // Magma and viridis are by Smith and van der Walt (CC0), and blue-red is Cynthia Brewer's RdBu.
    case Palette::magma:
      return {0x000004, 0x1c1044, 0x4f127b, 0x812581, 0xb5367a, 0xe55064, 0xfb8761, 0xfec287, 0xfcfdbf};
    case Palette::grey:
      return {0x000000, 0x202020, 0x404040, 0x606060, 0x808080, 0x9f9f9f, 0xbfbfbf, 0xdfdfdf, 0xffffff};
    case Palette::ice_fire:
      return {0xb4dcff, 0x64aaeb, 0x3474b4, 0x23456b, 0x1d1f26, 0x66361f, 0xb25a28, 0xea9048, 0xffd49a};
    case Palette::blue_red:
      return {0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b};
    case Palette::automatic:
    case Palette::viridis: break;
  }
  return {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
}

std::uint32_t blend(std::uint32_t from, std::uint32_t to, double share) {
  std::uint32_t result = 0;
  for (const int shift : {0, 8, 16})
    result |=
        static_cast<std::uint32_t>(std::lround(std::lerp(from >> shift & 255, to >> shift & 255, share)))
        << shift;
  return rgb(result);
}

}  // namespace

std::array<std::uint32_t, 256> palette_colours(Palette palette) {
  const Stops stops = stops_of(palette);
  std::array<std::uint32_t, 256> colours{};
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const double place = static_cast<double>(i) * (stops.size() - 1) / (colours.size() - 1);
    const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    colours[i] = blend(stops[stop], stops[stop + 1], place - static_cast<double>(stop));
  }
  return colours;
}

std::uint32_t class_colour(std::size_t index) {
  constexpr std::array<std::uint32_t, 10> first{0x5aa9f0, 0xf5a043, 0x5ccb84, 0xee6468, 0xa98df0,
                                                0xe8dc5c, 0x4fd6d2, 0xf5aabe, 0xb58a66, 0xb4bac4};
  // Further rounds lean each colour towards another.
  const std::size_t round = index / first.size();
  return blend(first[index % first.size()], first[(index + 3 * round) % first.size()], round == 0 ? 0 : 0.4);
}

}  // namespace loom
