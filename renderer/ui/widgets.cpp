#include "renderer/ui/widgets.hpp"

#include <algorithm>

namespace loom {
namespace {

/// With the current face.
ImVec2 measure(std::string_view text) {
  return ImGui::CalcTextSize(text.data(), text.data() + text.size());
}  // NOLINT(bugprone-suspicious-stringview-data-usage)

/// Keeps both ends, since names in a sweep differ at either.
std::string cut_to(std::string_view text, float width) {
  if (measure(text).x <= width) return std::string(text);
  const auto within_a_character = [&](std::size_t at) {
    return at < text.size() && (text[at] & 0xc0) == 0x80;
  };
  for (std::size_t kept =
           std::min<std::size_t>(text.size(), static_cast<std::size_t>(std::max(width, 0.0F) / px(4))) / 2;
       kept > 0; --kept) {
    if (within_a_character(kept)) continue;
    std::size_t tail = text.size() - kept;
    while (within_a_character(tail)) ++tail;
    const std::string cut = std::format("{}…{}", text.substr(0, kept), text.substr(tail));
    if (measure(cut).x <= width) return cut;
  }
  return {};
}

}  // namespace

Box Box::of_last_item() {
  return {ImGui::GetItemRectMin().x, ImGui::GetItemRectMin().y, ImGui::GetItemRectMax().x,
          ImGui::GetItemRectMax().y};
}

Size Box::size() const {
  const auto side = [](float length) {
    return static_cast<std::uint32_t>(std::clamp<float>(length, 1, limits::picture_side));
  };
  return {side(width()), side(height())};
}

ImVec2 Box::at(double across, double up) const {
  // Far enough out to be clipped, and near enough for float32 to draw it.
  const auto near = [](double share) { return static_cast<float>(std::clamp(share, -1e3, 1e3)); };
  return {left + near(across) * width(), bottom - near(up) * height()};
}

std::array<double, 2> Box::shares_of(ImVec2 point) const {
  return {(double{point.x} - left) / width(), (double{bottom} - point.y) / height()};
}

Box Box::cut_left(float length) {
  return {std::exchange(left, std::min(right, left + length)), top, left, bottom};
}
Box Box::cut_top(float length) {
  return {left, std::exchange(top, std::min(bottom, top + length)), right, top};
}

Box Box::cut_right(float length) {
  const float end = std::exchange(right, std::max(left, right - length));
  return {right, top, end, bottom};
}

Box Box::cut_bottom(float length) {
  const float end = std::exchange(bottom, std::max(top, bottom - length));
  return {left, bottom, right, end};
}

Box Box::inset(float across, float down) const {
  return {left + across, top + down, right - across, bottom - down};
}

Box Box::fitting(double shape) const {
  const auto wide = static_cast<float>(std::round(std::min<double>(width(), height() * shape)));
  const auto high = static_cast<float>(std::min<double>(height(), std::round(wide / shape)));
  const ImVec2 corner{left + std::floor((width() - wide) / 2), top + std::floor((height() - high) / 2)};
  return {corner.x, corner.y, corner.x + wide, corner.y + high};
}

Panel::Panel(const char* id, Box box, std::uint32_t colour, ImGuiWindowFlags flags) {
  ImGui::SetNextWindowPos(box.min());
  ImGui::SetNextWindowSize({box.width(), box.height()});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, colour);
  ImGui::Begin(id, nullptr,
               flags | ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoBringToFrontOnFocus |
                   ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PopStyleColor();
}

float text_width(std::string_view text, Face face) {
  push_face(face);
  const float width = measure(text).x;
  ImGui::PopFont();
  return width;
}

float write(Box box, std::string_view text, Pen pen) {
  push_face(pen.face);
  const std::string cut = cut_to(text, box.width());
  const ImVec2 size = measure(cut);
  const ImVec2 corner{std::round(box.left + pen.align * (box.width() - size.x)),
                      std::round(box.top + (box.height() - size.y) / 2)};
  ImGui::GetWindowDrawList()->AddText(corner, pen.colour, cut.c_str());
  ImGui::PopFont();
  return size.x;
}

void write(ImVec2 at, std::string_view text, Pen pen) {
  const float room = px(400);
  write({at.x - pen.align * room, at.y, at.x + (1 - pen.align) * room, at.y}, text, pen);
}

void write_upwards(Box box, std::string_view text, Pen pen) {
  // Written level where nothing clips it, and then turned.
  ImDrawList* list = ImGui::GetWindowDrawList();
  const int first = list->VtxBuffer.Size;
  const Box level{0, 0, box.height(), box.width()};
  list->PushClipRectFullScreen();
  write(level, text, {pen.colour, pen.face, 0.5});
  list->PopClipRect();
  for (ImDrawVert& vertex : std::span(list->VtxBuffer.begin() + first, list->VtxBuffer.end()))
    vertex.pos = {box.left + vertex.pos.y, box.bottom - vertex.pos.x};
}

void fill(Box box, std::uint32_t colour, float rounding) {
  ImGui::GetWindowDrawList()->AddRectFilled(box.min(), box.max(), colour, rounding);
}

void outline(Box box, std::uint32_t colour, float thickness) {
  Box rim = box.inset(-thickness, -thickness);
  for (const Box side :
       {rim.cut_top(thickness), rim.cut_bottom(thickness), rim.cut_left(thickness), rim.cut_right(thickness)})
    fill(side, colour);
}

void dot(ImVec2 centre, std::uint32_t colour) {
  ImGui::GetWindowDrawList()->AddCircleFilled(centre, px(4), colour);
}

Box next_row(float height) {
  ImGui::Dummy({ImGui::GetContentRegionAvail().x, height});
  return Box::of_last_item();
}

bool touch_area(const char* id, Box box) {
  ImGui::SetCursorScreenPos(box.min());
  return ImGui::InvisibleButton(id, {std::max(box.width(), 1.0F), std::max(box.height(), 1.0F)});
}

bool is_dragged() {
  const ImVec2 moved = ImGui::GetIO().MouseDelta;
  return (ImGui::IsItemActive() || ImGui::IsItemDeactivated()) && !ImGui::IsItemActivated() &&
         (moved.x != 0 || moved.y != 0);
}

void hint_for_last_item(const std::string& hint) {
  if (ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) && !ImGui::IsItemActive())
    ImGui::SetTooltip("%s", hint.c_str());
}

bool tab_button(const char* label, bool chosen, const std::string& hint) {
  ImGui::PushStyleColor(ImGuiCol_Button, chosen ? colours::chosen : 0);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, chosen ? colours::chosen : colours::hovered);
  const bool clicked = ImGui::Button(label);
  ImGui::PopStyleColor(2);
  hint_for_last_item(hint);
  return clicked;
}

std::optional<std::uint32_t> choice(const char* id, std::size_t current, std::size_t count,
                                    const std::function<std::string(std::size_t)>& name_of) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const Box box{corner.x, corner.y, corner.x + ImGui::GetContentRegionAvail().x,
                corner.y + ImGui::GetFrameHeight()};
  std::optional<std::uint32_t> picked;
  ImGui::SetNextItemWidth(box.width());
  if (ImGui::BeginCombo(id, "", ImGuiComboFlags_HeightLarge)) {
    ImGuiListClipper visible;
    for (visible.Begin(static_cast<int>(count)); visible.Step();) {
      for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
        ImGui::PushID(i);
        if (ImGui::Selectable("##item", std::cmp_equal(i, current))) picked = i;
        write(Box::of_last_item().inset(px(3), 0), name_of(i));
        ImGui::PopID();
      }
    }
    ImGui::EndCombo();
  }
  write({box.left + px(8), box.top, box.right - box.height(), box.bottom}, name_of(current));
  return picked;
}

}  // namespace loom
