#include "renderer/ui/picture.hpp"

#include "renderer/session/actions.hpp"

namespace loom {

bool steer(Ui& ui, const char* id, Box box) {
  const ImGuiIO& io = ImGui::GetIO();
  const bool released = touch_area(id, box);
  if (box.width() < 1 || box.height() < 1) return false;
  const Look before = ui.session.look();
  if (is_dragged())
    pan(ui.session, {-double{io.MouseDelta.x} / box.width(), double{io.MouseDelta.y} / box.height()});
  if (ImGui::IsItemHovered() && io.MouseWheel != 0)
    zoom(ui.session, std::pow(1.25, io.MouseWheel), box.shares_of(io.MousePos));
  ui.steered = ui.steered || ui.session.look() != before;
  const ImVec2 start = io.MouseClickedPos[ImGuiMouseButton_Left];
  return released && std::max(std::sqrt(io.MouseDragMaxDistanceSqr[ImGuiMouseButton_Left]),
                              std::hypot(io.MousePos.x - start.x, io.MousePos.y - start.y)) < px(4);
}

bool stands_in(const Scene& painted, const Scene& wanted) {
  return painted.view == wanted.view && painted.shows_all_units() == wanted.shows_all_units() &&
         painted.viewport.axes == wanted.viewport.axes &&
         (painted.snapshot->network == wanted.snapshot->network ||
          painted.network().inputs == wanted.network().inputs);
}

void draw_picture(const Pictures::Shown& shown, const Scene& wanted, Box box) {
  if (shown.texture == 0) return;
  const Scene& painted = shown.painting->scene;
  std::array<Range, 2> shares;
  if (stands_in(painted, wanted) && wanted.view != View::Loom && !wanted.shows_all_units()) {
    for (std::size_t axis = 0; axis < shares.size(); ++axis) {
      const Range range = painted.axis_range(axis);
      shares[axis] = {wanted.axis_range(axis).share_of(range.low),
                      wanted.axis_range(axis).share_of(range.high)};
    }
  }
  ImDrawList* list = ImGui::GetWindowDrawList();
  list->PushClipRect(box.min(), box.max());
  if (shares != std::array<Range, 2>{}) fill(box, canvas_colour);
  list->AddImage(ImTextureID{shown.texture}, box.at(shares[0].low, shares[1].high),
                 box.at(shares[0].high, shares[1].low));
  list->PopClipRect();
}

void draw_progress(const Exhibit& exhibit, Box box) {
  if (!exhibit.compiling && !exhibit.coarse) return;
  const std::string_view text = exhibit.compiling ? "building a kernel…" : "refining…";
  const Box pill = box.inset(px(6), px(6)).cut_top(px(22)).cut_right(text_width(text, Face::small) + px(16));
  fill(pill, colours::faded(backdrop_colour, 0.85), px(11));
  write(pill, text, {colours::warning, Face::small, 0.5});
}

}  // namespace loom
