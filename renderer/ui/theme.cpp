#include "renderer/ui/theme.hpp"

#include <imgui.h>
#include <implot.h>

#include "renderer/fonts.hpp"

namespace loom {
namespace {

constexpr float body_size = 17;

ImVec4 floats(std::uint32_t colour) { return ImGui::ColorConvertU32ToFloat4(colour); }

void colour_widgets(ImGuiStyle& style) {
  const auto set = [&](std::uint32_t colour, std::initializer_list<ImGuiCol> parts) {
    for (const ImGuiCol part : parts) style.Colors[part] = floats(colour);
  };
  set(colours::text, {ImGuiCol_Text});
  set(colours::quiet, {ImGuiCol_TextDisabled});
  set(colours::panel, {ImGuiCol_WindowBg});
  set(0, {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg});
  set(colours::raised, {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_PopupBg});
  set(colours::hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                         ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab, ImGuiCol_Border});
  set(colours::faint, {ImGuiCol_ScrollbarGrabHovered, ImGuiCol_ScrollbarGrabActive});
  set(colours::chosen,
      {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg});
  set(colours::accent, {ImGuiCol_CheckMark});
  set(colours::faded(colours::accent, 0.35), {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
  set(colours::line, {ImGuiCol_Separator});
}

void style_plots() {
  ImPlotStyle& style = ImPlot::GetStyle() = ImPlotStyle();
  style.Colors[ImPlotCol_FrameBg] = floats(0);
  style.Colors[ImPlotCol_PlotBg] = floats(backdrop_colour);
  style.Colors[ImPlotCol_PlotBorder] = floats(0);
  style.Colors[ImPlotCol_AxisText] = floats(colours::quiet);
  style.Colors[ImPlotCol_AxisGrid] = floats(colours::line);
  style.PlotPadding = {0, 0};
  style.LabelPadding = {px(5), px(2)};
  style.PlotMinSize = {1, 1};
  style.MinorAlpha = 0;
  style.LineWeight = px(3) / 2;
}

}  // namespace

std::uint32_t colours::of(Tone tone) {
  return std::array{quiet, text, good, warning, bad}[static_cast<std::size_t>(tone)];
}

void load_fonts() {
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  for (const std::string_view file : {fonts::regular, fonts::strong})
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(file.data()), static_cast<int>(file.size()),
                                               body_size, &config);
}

void apply_theme(float scale) {
  ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
  style.WindowPadding = {10, 8};
  style.WindowBorderSize = 0;
  style.WindowMinSize = {1, 1};
  style.FramePadding = {8, 3};
  style.ItemSpacing = {6, 5};
  style.FrameRounding = style.GrabRounding = style.PopupRounding = 4;
  style.ScrollbarSize = 10;
  style.GrabMinSize = 6;
  style.DisabledAlpha = 0.35F;
  style.ScaleAllSizes(scale);
  style.FontSizeBase = body_size;
  style.FontScaleDpi = scale;
  colour_widgets(style);
  style_plots();
}

float px(float length) { return std::max(1.0F, std::round(length * ImGui::GetStyle().FontScaleDpi)); }

void push_face(Face face) {
  ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[face == Face::strong ? 1 : 0],
                  face == Face::small ? 15 : body_size);
}

}  // namespace loom
