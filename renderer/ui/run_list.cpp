#include "renderer/ui/panels.hpp"

namespace loom {

void draw_run_list(Ui& ui, Box box) {
  const Panel panel("runs", box, colours::panel, ImGuiWindowFlags_None);
  Session& session = ui.session;
  ui.place("runs", box);
  write(next_row(px(20)), std::format("{} runs", session.runs().size()), {colours::quiet, Face::small});
  std::optional<std::uint64_t> clicked;
  for (const Run& run : session.runs()) {
    const bool focused = run.id == session.run().id;
    ImGui::PushID(run_id_text(run.id).c_str());
    if (ImGui::Selectable("##run", focused, ImGuiSelectableFlags_None, {0, px(19)})) clicked = run.id;
    // Scrolls to it once, and then leaves the list to the user.
    bool* was_focused = ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("focused"));
    if (!std::exchange(*was_focused, focused) && focused && !ImGui::IsItemVisible()) ImGui::SetScrollHereY();
    ImGui::PopID();
    if (!ImGui::IsItemVisible()) continue;

    const Phrase connection = connection_phrase(run);
    const std::string label = session.label(run);
    hint_for_last_item(std::format("{}\n{}{}", label, connection.text,
                                   run.broken ? ", with weights that are not finite" : ""));
    Box row = Box::of_last_item().inset(px(4), 0);
    ui.place("run " + run_id_text(run.id), row);
    const bool live = run.presence == Presence::live;
    dot(row.cut_left(px(16)).at(0.3, 0.5), run.broken ? colours::bad : live ? colours::good : colours::faint);
    row.cut_right(write(row, std::to_string(run.snapshot->step), {colours::quiet, Face::small, 1}) + px(8));
    write(row, label, {live || focused ? colours::text : colours::quiet});
  }
  if (!clicked) return;
  session.select(*clicked);
  ui.steered = true;
}

}  // namespace loom
