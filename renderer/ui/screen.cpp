#include "renderer/ui/screen.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_opengl3.h>

#include <cmath>

#include "schema/limits.hpp"

namespace loom {
namespace {

// In pixels at a scale of 1.
constexpr float font_size = 13;
constexpr float line_height = 17;
constexpr float bar_height = 44;
constexpr float margin = 10;
constexpr float gap = 14;

constexpr ImU32 panel = IM_COL32(22, 24, 29, 255);

/// The font is a bitmap, so it stays sharp only at whole multiples.
float text_scale(const Surface& surface) { return std::max(1.0F, std::round(surface.scale)); }

ImU32 colour_of(Tone tone) {
  switch (tone) {
    case Tone::quiet: return IM_COL32(142, 150, 165, 255);
    case Tone::good: return IM_COL32(110, 214, 140, 255);
    case Tone::warning: return IM_COL32(255, 190, 70, 255);
    case Tone::bad: return IM_COL32(255, 110, 110, 255);
    case Tone::plain: break;
  }
  return IM_COL32(228, 231, 237, 255);
}

ImVec2 measure(const Phrase& phrase, float scale, float wrap_width = 0) {
  return ImGui::GetFont()->CalcTextSizeA(font_size * scale, FLT_MAX, wrap_width, phrase.text.c_str());
}

void write(const Phrase& phrase, ImVec2 at, float scale, float wrap_width = 0) {
  ImGui::GetBackgroundDrawList()->AddText(ImGui::GetFont(), font_size * scale, at, colour_of(phrase.tone),
                                          phrase.text.c_str(), nullptr, wrap_width);
}

void draw_bar(const StatusText& text, float top, float scale) {
  float y = top + 7 * scale;
  for (const auto& line : text.lines) {
    float x = margin * scale;
    for (const Phrase& phrase : line) {
      write(phrase, {x, y}, scale);
      x += measure(phrase, scale).x + gap * scale;
    }
    y += line_height * scale;
  }
}

void draw_notices(const StatusText& text, float width, float scale) {
  const float pad = margin * scale;
  float y = 0;
  for (const Phrase& notice : text.notices) {
    const float height = measure(notice, scale, width - 2 * pad).y + 1.5F * pad;
    ImGui::GetBackgroundDrawList()->AddRectFilled({0, y}, {width, y + height}, panel);
    write(notice, {pad, y + pad * 0.8F}, scale, width - 2 * pad);
    y += height;
  }
}

}  // namespace

Screen::Screen() {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Screen::~Screen() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui::DestroyContext();
}

Size Screen::picture_size(const Surface& surface) {
  const auto bar = static_cast<std::uint32_t>(bar_height * text_scale(surface));
  // A window too low for both keeps the picture.
  const std::uint32_t height =
      surface.size.height > 2 * bar ? surface.size.height - bar : surface.size.height;
  return {std::min(surface.size.width, limits::picture_side), std::min(height, limits::picture_side)};
}

void Screen::draw(const Surface& surface, const Texture& picture, const StatusText& text) {
  const ImVec2 whole(static_cast<float>(surface.size.width), static_cast<float>(surface.size.height));
  const ImVec2 corner(whole.x, static_cast<float>(picture_size(surface).height));
  ImGui::GetIO().DisplaySize = whole;
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  if (picture.size().pixels() > 0)
    ImGui::GetBackgroundDrawList()->AddImage(ImTextureID{picture.name()}, {0, 0}, corner);
  draw_bar(text, corner.y, text_scale(surface));
  draw_notices(text, whole.x, text_scale(surface));
  ImGui::Render();

  const ImVec4 background = ImGui::ColorConvertU32ToFloat4(panel);
  glClearColor(background.x, background.y, background.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace loom
