// Colours are RGBA8 with red in the low byte, as kernels and Dear ImGui both have them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace loom {

constexpr std::uint32_t rgb(std::uint32_t hex) {
  return 0xff000000 | (hex & 0xff) << 16 | (hex & 0xff00) | hex >> 16;
}

/// Where a picture has nothing to show.
inline constexpr std::uint32_t canvas_colour = rgb(0x1a1d24);
/// Around pictures, and between thumbnails.
inline constexpr std::uint32_t backdrop_colour = rgb(0x101216);
/// Of a target's curves.
inline constexpr std::uint32_t target_colour = rgb(0xe4e7ed);

enum class Palette : std::uint8_t { automatic, viridis, magma, grey, ice_fire, blue_red };
inline constexpr std::array<std::string_view, 6> palette_names{"auto", "viridis",  "magma",
                                                               "grey", "ice-fire", "blue-red"};

/// Its automatic range is even about zero.
constexpr bool diverges(Palette palette) { return palette >= Palette::ice_fire; }
std::array<std::uint32_t, 256> palette_colours(Palette palette);

/// For classes, labels and curves. None is near the magenta of broken pixels.
std::uint32_t class_colour(std::size_t index);

}  // namespace loom
