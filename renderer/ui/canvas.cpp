// The picture of the chosen run.
#include "renderer/analysis/layers.hpp"
#include "renderer/session/actions.hpp"
#include "renderer/ui/overlays.hpp"
#include "renderer/ui/picture.hpp"

namespace loom {
namespace {

constexpr Slot target_slot = 1;
constexpr float pane_gap = 40;

struct Touch {
  bool hovered;
  bool clicked;
};

Touch touch(Ui& ui, const char* id, Box picture) {
  const bool clicked = steer(ui, id, picture);
  if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left) &&
      ui.session.scene().view != View::Neurons) {
    go_home(ui.session);
    ui.steered = true;
  }
  return {ImGui::IsItemHovered() && !ImGui::IsItemActive(), clicked};
}

Box heading_of(Box picture) {
  return {picture.left, picture.top - px(28), picture.right + px(70), picture.top - px(2)};
}

void pick_unit(Ui& ui, const Scene& scene, Box picture, Touch touched) {
  const std::uint32_t units =
      scene.network().graph[layers_of(scene.network())[scene.style.layer].units].width;
  const Tiles tiles = unit_tiles(scene, units);
  const auto index = [&](float offset, std::uint32_t side) {
    return static_cast<std::uint32_t>(offset < 0 ? units : offset) / (offset < 0 ? 1 : side + tiles.gap);
  };
  const ImVec2 corner{picture.left + static_cast<float>(tiles.left),
                      picture.top + static_cast<float>(tiles.top)};
  const std::uint32_t column = index(ImGui::GetIO().MousePos.x - corner.x, tiles.tile.width);
  const std::uint32_t row = index(ImGui::GetIO().MousePos.y - corner.y, tiles.tile.height);
  const std::uint32_t unit = row * tiles.columns + column;
  if (column >= tiles.columns || unit >= units) return;
  const ImVec2 at{corner.x + static_cast<float>(column * (tiles.tile.width + tiles.gap)),
                  corner.y + static_cast<float>(row * (tiles.tile.height + tiles.gap))};
  outline(
      {at.x, at.y, at.x + static_cast<float>(tiles.tile.width), at.y + static_cast<float>(tiles.tile.height)},
      colours::text, px(1));
  ImGui::SetTooltip("unit %u", unit);
  if (touched.clicked) ui.session.look().style.unit = unit;
  ui.steered = ui.steered || touched.clicked;
}

/// Until a picture of the wanted kind is there, all that surrounds the old one describes the old one.
void draw_pane(Ui& ui, Slot slot, const Scene& wanted, Box picture, Touch touched, bool dressed,
               bool beside_target = false) {
  const Pictures::Shown shown = ui.pictures.show(slot, wanted);
  if (shown.painting) {
    const Painting& painting = *shown.painting;
    const bool current =
        stands_in(painting.scene, wanted) && painting.scene.snapshot->run == wanted.snapshot->run;
    const Scene& scene = stands_in(painting.scene, wanted) ? wanted : painting.scene;
    const bool has_axes = scene.view != View::Loom && scene.view != View::Surface && !scene.shows_all_units();
    Legend legend = legend_of(painting.scene);
    if (scene.view == View::Surface) {
      ImGui::PushClipRect(picture.min(), picture.max(), true);
      draw_surface_axes(painting, ui.session.look().camera, picture);
      ImGui::PopClipRect();
      const unsigned texture = ui.pictures.surface(shown.painting, ui.session.look().camera, picture.size());
      ImGui::GetWindowDrawList()->AddImage(ImTextureID{texture}, picture.min(), picture.max(), {0, 1},
                                           {1, 0});
    }
    draw_picture(shown, wanted, picture);
    if (has_axes && dressed) draw_axes(scene, painting.range, picture, slot == main_slot);
    if (has_axes && current) {
      const Legend labels =
          slot == main_slot ? draw_training_points(ui, wanted, painting.range, picture) : Legend{};
      if (legend.empty()) legend = labels;
      draw_features(ui.session.sight(), wanted, picture);
      if (touched.hovered) draw_probe(ui, beside_target ? ui.session.scene() : wanted, picture);
    }
    if (current && painting.scene.shows_all_units() && painting.scene.size == wanted.size &&
        (touched.hovered || touched.clicked))
      pick_unit(ui, painting.scene, picture, touched);
    if (dressed && painting.scene.has_range() && !scene.plots_curves() && !beside_target)
      draw_colour_bar(painting, picture);
    if (dressed)
      draw_heading(title_of(painting.scene), legend,
                   beside_target ? Box(heading_of(picture)).cut_left(picture.width()) : heading_of(picture));
  }
  draw_progress(shown, picture);
}

/// The network on the left, in the colours of its target on the right.
void draw_beside_target(Ui& ui, Box both, bool dressed) {
  const float width = std::floor((both.width() - px(pane_gap)) / 2);
  const Box left = both.cut_left(width);
  const Box right = both.cut_right(width);
  const std::array touched{touch(ui, "picture", left), touch(ui, "target", right)};
  const Scene target = ui.session.scene(right.size());
  Scene network = target;
  network.view = target.target_is_colour() ? View::Rgb : View::Scalar;
  network.target = nullptr;
  const auto painted = ui.pictures.show(target_slot, target).painting;
  if (painted && painted->scene.has_range()) network.style.range = painted->range;
  draw_pane(ui, main_slot, network, left, touched[0], dressed, true);
  draw_pane(ui, target_slot, target, right, touched[1], dressed);
  ui.place("picture", left);
  ui.place("target", right);
  ui.facts.picture_size = left.size();
}

Box within_margins(const Ui& ui, const Scene& scene, Box box) {
  if (scene.view == View::Loom) return box;
  box.cut_top(px(34));
  if (scene.shows_all_units() || scene.view == View::Surface) {
    box.cut_bottom(px(14));
    box.cut_left(px(14));
    box.cut_right(px(scene.view == View::Surface ? 90 : 14));
    return box;
  }
  const Painting* painting = ui.facts.exhibit.painting.get();
  box.cut_bottom(px(46));
  box.cut_left(left_margin(
      scene.plots_curves() && painting != nullptr ? painting->range : scene.axis_range(1), box.height()));
  box.cut_right(px(scene.plots_curves() ? 28 : 90));
  return box;
}

}  // namespace

void draw_canvas(Ui& ui, Box box, Dress dress) {
  const Panel panel("canvas", box, 0);
  ImGui::PushClipRect(box.min(), box.max(), false);
  const Scene before = ui.session.scene();
  const bool two_panes = before.view == View::Target && !before.plots_curves();
  Box picture = dress == Dress::full ? within_margins(ui, before, box) : box;
  if (const auto shape = true_shape(before, ui.session.sight().moment);
      shape && ui.session.look().true_shape && dress != Dress::stretched && !before.shows_all_units()) {
    const float gap = two_panes ? px(pane_gap) : 0;
    picture = picture.inset(gap / 2, 0).fitting(two_panes ? 2 * *shape : *shape).inset(-gap / 2, 0);
  }
  if (two_panes) {
    draw_beside_target(ui, picture, dress == Dress::full);
  } else {
    const Touch touched = touch(ui, "picture", picture);
    const Scene scene =
        ui.session.scene(before.view == View::Surface ? surface_grid(picture.size()) : picture.size());
    draw_pane(ui, main_slot, scene, picture, touched, dress == Dress::full && scene.view != View::Loom);
    ui.place("picture", picture);
    ui.facts.picture_size = picture.size();
  }
  ImGui::PopClipRect();
}

}  // namespace loom
