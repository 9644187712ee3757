#include <algorithm>

#include "renderer/session/actions.hpp"
#include "renderer/ui/panels.hpp"

namespace loom {
namespace {

void draw_histogram(const LayerHealth& layer, Box box) {
  write(box.cut_bottom(px(15)), std::format("±{:.2g}", layer.reach), {colours::quiet, Face::small, 0.5});
  const float tallest = std::max(1.0F, std::ranges::max(layer.histogram));
  const float bar = std::floor(box.width() / static_cast<float>(layer.histogram.size()));
  box.cut_left(std::floor((box.width() - bar * static_cast<float>(layer.histogram.size())) / 2));
  for (const float count : layer.histogram) {
    Box column = box.cut_left(bar);
    fill(column.cut_bottom(1), colours::faint);
    fill(column.cut_bottom(std::ceil(column.height() * count / tallest)),
         colours::faded(colours::accent, 0.8));
  }
}

void draw_figures(const LayerHealth& layer, Box box) {
  const auto figure = [&](std::string_view name, const std::string& value, std::uint32_t colour, Box& row) {
    row.cut_left(write(row, name, {colours::quiet, Face::small}) + px(5));
    row.cut_left(write(row, value, {colour, Face::small}) + px(10));
  };
  const auto alarm = [](double share) {
    return share >= 0.5 ? colours::bad : share >= 0.2 ? colours::warning : colours::text;
  };
  std::array rows{box.cut_top(px(17)), box.cut_top(px(17)), box.cut_top(px(17))};
  const bool sound = std::isfinite(layer.norm);
  figure("norm", sound ? std::format("{:.4g}", layer.norm) : "not finite",
         sound ? colours::text : colours::bad, rows[0]);
  if (layer.update && std::isfinite(*layer.update) && layer.norm > 0)
    figure("update", std::format("{:.2g} ({:.2g}%)", *layer.update, 100 * *layer.update / layer.norm),
           colours::text, rows[1]);
  if (layer.broken > 0)
    return figure("units not finite", std::format("{:.0f}%", std::ceil(100 * layer.broken)), colours::bad,
                  rows[2]);
  figure("dead", std::format("{:.0f}%", 100 * layer.dead), alarm(layer.dead), rows[2]);
  figure("saturated", std::format("{:.0f}%", 100 * layer.saturated), alarm(layer.saturated), rows[2]);
}

}  // namespace

void draw_health(Ui& ui) {
  const std::shared_ptr<const Health> health = ui.pictures.health(ui.session.sight());
  if (!health) return;
  const bool updated = !health->layers.empty() && health->layers[0].update;
  const std::string span =
      updated ? std::format(", updates over {} step{}", health->steps, health->steps == 1 ? "" : "s") : "";
  write(next_row(px(14)), std::format("At step {}{}", health->step, span), {colours::quiet, Face::small});
  const Scene scene = ui.session.scene();
  for (std::uint32_t i = 0; i < health->layers.size(); ++i) {
    const LayerHealth& layer = health->layers[i];
    ImGui::PushID(static_cast<int>(i));
    const bool clicked = ImGui::InvisibleButton("layer", {ImGui::GetContentRegionAvail().x, px(82)});
    ImGui::PopID();
    if (clicked) choose_view(ui.session, View::Neurons);
    if (clicked) choose_layer(ui.session, i);
    if (!ImGui::IsItemVisible()) continue;
    hint_for_last_item(
        std::format("Click to see its units. Dead and saturated ones are\ncounted at {} {}.", health->samples,
                    health->from_points ? "training points" : "points spread over the input ranges"));
    Box card = Box::of_last_item();
    ui.place(std::format("layer {}", i), card);
    const bool shown = scene.view == View::Neurons && scene.style.layer == i;
    fill(card, shown ? colours::chosen : ImGui::IsItemHovered() ? colours::hovered : colours::raised, px(4));
    card = card.inset(px(8), px(5));
    Box title = card.cut_top(px(20));
    title.cut_right(
        write(title, std::format("{} → {}", layer.inputs, layer.units), {colours::quiet, Face::small, 1}) +
        px(8));
    write(title, layer.name, {std::isfinite(layer.norm) ? colours::text : colours::bad});
    draw_histogram(layer, card.cut_right(px(84)).inset(0, px(1)));
    draw_figures(layer, card);
  }
}

}  // namespace loom
