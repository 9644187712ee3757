// Every run side by side, in one look.
#include "renderer/analysis/outputs.hpp"
#include "renderer/ui/frame.hpp"
#include "renderer/ui/picture.hpp"

namespace loom {
namespace {

Scene tile_scene(Session& session, const Run& run, const Scene& focused, Size size) {
  Look look = session.look_of(run);
  // These need more room than a tile has.
  if (look.view == View::Surface || look.view == View::Neurons || look.view == View::Target)
    look.view = View::Auto;
  const Sight& sight = session.cursor.sight(run);
  if (const View view = resolve_view(look.view, sight.moment); view == View::Surface || view == View::Neurons)
    look.view = View::Scalar;
  Scene scene = look.scene(sight, size);
  const auto name = [](const Scene& of, std::size_t axis) {
    return of.network().inputs[of.viewport.axes[axis]].name;
  };
  for (std::size_t axis = 0; axis < std::min(scene.axis_count(), focused.axis_count()); ++axis) {
    if (name(scene, axis) == name(focused, axis) && scene.view != View::Loom)
      scene.viewport.ranges[axis] = focused.axis_range(axis);
  }
  return scene;
}

std::string describe_tile(const Session& session, const Run& run, const Painting& painting) {
  const Snapshot& snapshot = *painting.scene.snapshot;
  std::string text =
      std::format("{}\nstep {}, {}", session.label(run), snapshot.step, connection_phrase(run).text);
  for (const NamedScalar& scalar : snapshot.scalars)
    text += std::format("\n{}  {:.5g}", scalar.name, scalar.value);
  if (painting.scene.has_range())
    text += std::format("\nshown from {:.4g} to {:.4g}", painting.range.low, painting.range.high);
  if (!snapshot.doubt.empty()) text += "\nuntrusted";
  return text;
}

void draw_caption(const Session& session, const Run& run, const Exhibit& exhibit, Box caption) {
  const bool troubled = run.broken || !exhibit.problem.empty() || !run.snapshot->doubt.empty();
  const std::string label = session.label(run);
  if (exhibit.painting && caption.width() > text_width(label, Face::small) + px(70))
    write(caption, std::format("{}", exhibit.painting->scene.snapshot->step),
          {colours::quiet, Face::small, 1});
  write(caption, label,
        {troubled                         ? colours::bad
         : run.presence == Presence::live ? colours::text
                                          : colours::quiet,
         Face::small});
}

std::string describe_axes(const Scene& scene) {
  std::string text;
  for (std::size_t axis = 0; axis < scene.axis_count() && scene.view != View::Loom; ++axis) {
    text +=
        std::format("{} from {:.4g} to {:.4g} {}.   ", scene.network().inputs[scene.viewport.axes[axis]].name,
                    scene.axis_range(axis).low, scene.axis_range(axis).high, axis == 0 ? "across" : "up");
  }
  if (scene.has_range())
    text += scene.style.range
                ? std::format("All from {:.4g} to {:.4g}.", scene.style.range->low, scene.style.range->high)
                : "Each in its own range; R fixes one for all.";
  return text;
}

}  // namespace

void draw_grid(Ui& ui, Box box) {
  const Panel panel("grid", box, 0);
  Session& session = ui.session;
  const std::vector<const Run*> runs = session.current_runs();
  box = box.inset(px(12), px(4));
  const Box heading = box.cut_top(px(28));
  const Box footing = box.cut_bottom(px(20));
  if (runs.empty() || box.width() < px(60) || box.height() < px(60)) return;
  const Tiles tiles = Tiles::fitting(static_cast<std::uint32_t>(runs.size()), box.size(), 1);
  const auto cell_of = [&](std::size_t i) {
    const auto start = [&](std::size_t place, std::uint32_t first, std::uint32_t side) {
      return static_cast<float>(first + place * (side + tiles.gap));
    };
    const ImVec2 corner{box.left + start(i % tiles.columns, tiles.left, tiles.tile.width),
                        box.top + start(i / tiles.columns, tiles.top, tiles.tile.height)};
    return Box{corner.x, corner.y, corner.x + static_cast<float>(tiles.tile.width),
               corner.y + static_cast<float>(tiles.tile.height)};
  };

  std::optional<std::uint64_t> clicked;
  const Scene focused = session.scene();
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const Run& run = *runs[i];
    Box picture = cell_of(i);
    const Box caption = picture.cut_bottom(picture.height() >= px(44) ? px(16) : 0);
    if (session.look().true_shape)
      picture = picture.fitting(
          true_shape(focused, session.sight().moment).value_or(picture.width() / picture.height()));
    if (steer(ui, run_id_text(run.id).c_str(), picture)) clicked = run.id;
    const bool hovered = ImGui::IsItemHovered() && !ImGui::IsItemActive();
    if (ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left))
      session.panels.grid = false;

    const Scene scene = tile_scene(session, run, focused, picture.size());
    const Pictures::Shown shown = ui.pictures.show(run.id, scene);
    draw_picture(shown, scene, picture);
    if (shown.coarse || shown.compiling) dot({picture.right - px(7), picture.top + px(7)}, colours::warning);
    if (caption.height() > 0)
      draw_caption(
          session, run, shown,
          {std::max(caption.left, picture.left - px(6)), caption.top, caption.right, caption.bottom});
    if (hovered && shown.painting)
      ImGui::SetTooltip("%s", describe_tile(session, run, *shown.painting).c_str());
    ui.place("tile " + run_id_text(run.id), picture);
    if (run.id != session.run().id) continue;
    outline(picture, colours::accent, px(2));
    draw_heading(title_of(scene), legend_of(scene), heading);
    write(footing, describe_axes(scene), {colours::quiet, Face::small});
    ui.focused_slot = run.id;
  }
  if (clicked) session.select(*clicked);
}

}  // namespace loom
