// Dear ImGui reads "##" in a label and "%" in a format, so a publisher's text goes through write() alone.
#pragma once

#include <imgui.h>

#include "renderer/ui/theme.hpp"

namespace loom {

/// In whole pixels of the window. Each cut takes a strip off, and returns it.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  static Box of_last_item();
  [[nodiscard]] float width() const { return right - left; }
  [[nodiscard]] float height() const { return bottom - top; }
  [[nodiscard]] Size size() const;
  [[nodiscard]] ImVec2 min() const { return {left, top}; }
  [[nodiscard]] ImVec2 max() const { return {right, bottom}; }
  /// By shares to the right and upwards, and back.
  [[nodiscard]] ImVec2 at(double across, double up) const;
  [[nodiscard]] std::array<double, 2> shares_of(ImVec2 point) const;

  Box cut_left(float length);
  Box cut_right(float length);
  Box cut_top(float length);
  Box cut_bottom(float length);
  [[nodiscard]] Box inset(float across, float down) const;
  /// The largest box of that width over height, in the middle of this one.
  [[nodiscard]] Box fitting(double shape) const;
};

/// A window that fills a box for as long as it lives.
class Panel {
 public:
  Panel(const char* id, Box box, std::uint32_t colour,
        ImGuiWindowFlags flags = ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  ~Panel() { ImGui::End(); }
  Panel(const Panel&) = delete;
  Panel& operator=(const Panel&) = delete;
};

struct Pen {
  std::uint32_t colour = colours::text;
  Face face = Face::body;
  /// 0 puts the text at the left, 0.5 in the middle and 1 at the right.
  float align = 0;
};

float text_width(std::string_view text, Face face = Face::body);
/// One line, in the middle of the box's height and cut to its width. Returns the width that it took.
float write(Box box, std::string_view text, Pen pen = {});
/// Beside a point, as `align` says.
void write(ImVec2 at, std::string_view text, Pen pen = {});
/// Reading upwards, in the middle of the box.
void write_upwards(Box box, std::string_view text, Pen pen = {});
void fill(Box box, std::uint32_t colour, float rounding = 0);
/// Just outside the box.
void outline(Box box, std::uint32_t colour, float thickness = 1);
void dot(ImVec2 centre, std::uint32_t colour);

/// Takes the next row of the current window.
Box next_row(float height);
/// An invisible button, for ImGui::IsItem...() to ask about. Returns whether it was clicked.
bool touch_area(const char* id, Box box);
/// Whether the mouse has moved while it held the last item, up to and including the frame in which it let go.
bool is_dragged();
/// These take labels and hints of our own.
bool tab_button(const char* label, bool chosen, const std::string& hint);
void hint_for_last_item(const std::string& hint);
/// A drop-down list as wide as the rest of the row. Returns what was picked.
std::optional<std::uint32_t> choice(const char* id, std::size_t current, std::size_t count,
                                    const std::function<std::string(std::size_t)>& name_of);

}  // namespace loom
