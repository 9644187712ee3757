#pragma once

#include "renderer/ui/status_line.hpp"

namespace loom {

namespace colours {
inline constexpr std::uint32_t panel = rgb(0x171a20);
inline constexpr std::uint32_t raised = rgb(0x232730);
inline constexpr std::uint32_t hovered = rgb(0x2e3441);
inline constexpr std::uint32_t line = rgb(0x2a2f3a);
inline constexpr std::uint32_t faint = rgb(0x565e6e);
inline constexpr std::uint32_t quiet = rgb(0x929bac);
inline constexpr std::uint32_t text = rgb(0xe4e7ed);
inline constexpr std::uint32_t accent = rgb(0x6cb2f5);
inline constexpr std::uint32_t chosen = rgb(0x27466a);
inline constexpr std::uint32_t good = rgb(0x6ed68c);
inline constexpr std::uint32_t warning = rgb(0xffbe46);
inline constexpr std::uint32_t bad = rgb(0xff6e6e);
inline constexpr std::uint32_t alarm = rgb(0x5c1a24);

constexpr std::uint32_t faded(std::uint32_t colour, double opacity) {
  return (colour & 0xffffff) | static_cast<std::uint32_t>(255 * opacity) << 24;
}
std::uint32_t of(Tone tone);
}  // namespace colours

enum class Face : std::uint8_t { body, small, strong };

/// These need Dear ImGui's context, and the theme needs ImPlot's too.
void load_fonts();
void apply_theme(float scale);
/// Whole pixels, for a length at a scale of 1.
float px(float length);
void push_face(Face face);

}  // namespace loom
