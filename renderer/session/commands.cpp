#include "renderer/session/commands.hpp"

#include <algorithm>

#include "renderer/analysis/layers.hpp"
#include "renderer/analysis/outputs.hpp"
#include "renderer/session/actions.hpp"

namespace loom {
namespace {

template <bool Look::* Flag>
void toggle_look(const Press& p) {
  p.session.look().*Flag = !(p.session.look().*Flag);
}

template <bool Panels::* Flag>
void toggle_panel(const Press& p) {
  p.session.panels.*Flag = !(p.session.panels.*Flag);
}

void next_view(const Press& p) {
  std::size_t place = std::ranges::find(numbered_views, p.session.scene().view) - numbered_views.begin();
  do {
    place = p.cycled(place, numbered_views.size());
  } while (!view_mismatch(numbered_views[place], p.session.sight().moment).empty());
  choose_view(p.session, numbered_views[place]);
}

void next_output(const Press& p) {
  const Scene scene = p.session.scene();
  choose_output(p.session, p.cycled(scene.style.output, scene.network().outputs.size()));
}

void next_palette(const Press& p) {
  const std::size_t place = static_cast<std::size_t>(p.session.scene().palette()) - 1;
  p.session.look().style.palette = static_cast<Palette>(1 + p.cycled(place, palette_names.size() - 1));
}

void fix_range(const Press& p) {
  std::optional<Range>& range = p.session.look().style.range;
  range = range || !p.session.scene().has_range() ? std::nullopt : std::optional(p.shown);
}

void next_layer(const Press& p) {
  const Scene scene = p.session.scene();
  if (scene.view != View::Neurons) return choose_view(p.session, View::Neurons);
  choose_layer(p.session, p.cycled(scene.style.layer, layers_of(scene.network()).size()));
}

void next_unit(const Press& p) {
  const Scene scene = p.session.scene();
  if (scene.view != View::Neurons) return;
  const std::uint32_t units =
      scene.network().graph[layers_of(scene.network())[scene.style.layer].units].width;
  p.session.look().style.unit = scene.style.unit ? p.cycled(*scene.style.unit, units) : 0;
}

template <std::size_t Axis>
void next_axis(const Press& p) {
  const Scene scene = p.session.scene();
  const std::size_t inputs = scene.network().inputs.size();
  if (Axis >= scene.axis_count() || inputs == 1) return;
  std::uint32_t input = p.cycled(scene.viewport.axes[Axis], inputs);
  if (inputs > 2 && scene.axis_count() == 2 && input == scene.viewport.axes[1 - Axis])
    input = p.cycled(input, inputs);
  choose_axis(p.session, Axis, input);
}

/// Moves the choice on from `input` until it is no axis. Returns false if all are.
bool choose_slider(const Press& p, const Scene& scene, std::uint32_t input) {
  const std::size_t inputs = scene.network().inputs.size();
  if (inputs <= scene.axis_count()) return false;
  while (input >= inputs || !scene.is_slider(input)) input = p.cycled(input, inputs);
  p.session.chosen_input = input;
  return true;
}

void next_slider(const Press& p) {
  const Scene scene = p.session.scene();
  choose_slider(p, scene, p.cycled(p.session.chosen_input, scene.network().inputs.size()));
}

void move_slider(const Press& p) {
  const Scene scene = p.session.scene();
  if (!choose_slider({p.session, 0, p.shown}, scene, p.session.chosen_input)) return;
  const std::uint32_t input = p.session.chosen_input;
  const Range range{scene.network().inputs[input].low, scene.network().inputs[input].high};
  move_input(p.session, input,
             range.at(std::clamp(range.share_of(scene.value_of(input)) + 0.05 * p.direction(), 0.0, 1.0)));
}

void pan_by_key(const Press& p) {
  constexpr std::array<std::array<double, 2>, 4> moves{{{0, 0.1}, {-0.1, 0}, {0, -0.1}, {0.1, 0}}};
  pan(p.session, moves[p.key]);
}

template <std::size_t Divisor>
void step_in_time(const Press& p) {
  p.session.cursor.seek(p.session.run(), [&](const Past& past, std::size_t current) {
    const std::size_t stride = past.snapshots.size() / Divisor + 1;
    // A paused snapshot that has been thinned away lies after `current`.
    const bool between = past.snapshots[current].sequence < p.session.cursor.sequence(p.session.run());
    return p.direction() > 0 ? current + stride
                             : current - std::min(current, stride - static_cast<std::size_t>(between));
  });
}

void zoom_interface(const Press& p) {
  double& zoom = p.session.panels.zoom;
  zoom = p.key == 2 ? 1 : std::clamp(zoom + 0.125 * p.direction(), interface_zooms.low, interface_zooms.high);
}

void next_budget(const Press& p) {
  double& budget = p.session.budget;
  budget = std::clamp(round_step(budget * (p.direction() > 0 ? 1.5 : 0.3)), 0.01, 1.0);
}

std::vector<Command> make_commands() {
  using P = const Press&;
  return {
      {"View",
       {"1", "2", "3", "4", "5", "6", "7", "8", "9", "0"},
       "A view, as along the top",
       [](P p) { choose_view(p.session, numbered_views[p.key]); }},
      {"View", {"v", "V"}, "Next or previous view", next_view},
      {"View", {"o", "O"}, "Next or previous output", next_output},
      {"View", {"m", "M"}, "Next or previous colour map", next_palette},
      {"View",
       {"c"},
       "Contours",
       [](P p) { p.session.look().style.contours = !p.session.look().style.contours; }},
      {"View", {"r"}, "Fix or free the range", fix_range},
      {"View", {"n", "N"}, "Neurons of the next or previous layer", next_layer},
      {"View", {"u", "U"}, "Enlarge the next or previous unit", next_unit},
      {"View", {"Backspace"}, "Back to all units", [](P p) { p.session.look().style.unit.reset(); }},
      {"Explore", {"w", "a", "s", "d"}, "Pan or orbit, as dragging does", pan_by_key},
      {"Explore",
       {"+", "-"},
       "Zoom, as scrolling does",
       [](P p) { zoom(p.session, std::pow(1.25, p.direction()), {0.5, 0.5}); }},
      {"Explore", {"h"}, "Home, as a double click does", [](P p) { go_home(p.session); }},
      {"Explore", {"x", "X"}, "Another input to the right", next_axis<0>},
      {"Explore", {"y", "Y"}, "Another input upwards", next_axis<1>},
      {"Explore", {"Down", "Up"}, "Choose a slider", next_slider},
      {"Explore", {".", ","}, "Move that slider", move_slider},
      {"Explore", {"f"}, "Follow the live features", toggle_look<&Look::follow>},
      {"Explore", {"p"}, "Training points", toggle_look<&Look::points>},
      {"Explore", {"e"}, "Equal scale on both axes", toggle_look<&Look::true_shape>},
      {"Time", {"Space"}, "Pause or play", [](P p) { play_or_pause(p.session); }},
      {"Time", {"Right", "Left"}, "Next or previous snapshot", step_in_time<SIZE_MAX>},
      {"Time", {"PgDn", "PgUp"}, "A tenth of the history on or back", step_in_time<10>},
      {"Time",
       {"Home"},
       "The first snapshot",
       [](P p) {
         p.session.cursor.seek(p.session.run(), [](const Past&, std::size_t) { return std::size_t{0}; });
       }},
      {"Time", {"End"}, "Follow the newest", [](P p) { p.session.cursor.follow_newest(); }},
      {"Time", {"b"}, "The first broken step", [](P p) { seek_first_broken(p.session); }},
      {"Time",
       {"k"},
       "Pin this step for the change view",
       [](P p) { p.session.cursor.pin(p.session.run()); }},
      {"Time", {"l"}, "Log scale in the plots", toggle_panel<&Panels::log_scale>},
      {"Time",
       {"]", "["},
       "Zoom the plots, as scrolling does",
       [](P p) {
         zoom_plots(p.session, std::pow(2, p.direction()),
                    static_cast<double>(p.session.sight().moment.snapshot->step));
       }},
      {"Time", {"t", "T"}, "Further or earlier plots", [](P p) { p.session.first_plot += p.direction(); }},
      {"Window",
       {"Tab", "Shift+Tab"},
       "Next or previous run",
       [](P p) { p.session.step_run(p.direction()); }},
      {"Window", {"g"}, "Grid of all runs", toggle_panel<&Panels::grid>},
      {"Window", {"F2"}, "List of runs", toggle_panel<&Panels::streams>, false},
      {"Window", {"F3"}, "Settings and layers", toggle_panel<&Panels::inspector>, false},
      {"Window", {"F4"}, "Plots", toggle_panel<&Panels::plots>, false},
      {"Window", {"z"}, "The picture alone", toggle_panel<&Panels::bare>, false},
      {"Window", {"Ctrl++", "Ctrl+-", "Ctrl+0"}, "Size of the interface", zoom_interface, false},
      {"Window", {"i", "I"}, "A larger or smaller budget", next_budget, false},
      {"Window", {"?", "F1"}, "This list", [](P p) { p.session.help = !p.session.help; }, false},
  };
}

}  // namespace

std::span<const Command> commands() {
  static const std::vector<Command> table = make_commands();
  return table;
}

void press(Session& session, std::string_view key, Range shown) {
  for (const Command& command : commands()) {
    const auto found = std::ranges::find(command.keys, key);
    if (found != command.keys.end() && (session.has_run() || !command.needs_run))
      command.run({session, static_cast<std::size_t>(found - command.keys.begin()), shown});
  }
}

}  // namespace loom
