// The kept snapshots, in the order of their publishes.
#include "renderer/session/actions.hpp"
#include "renderer/ui/panels.hpp"

namespace loom {
namespace {

void draw_play_button(Ui& ui, Box box) {
  const Cursor& cursor = ui.session.cursor;
  const bool moving = cursor.playing() || (!cursor.paused() && ui.session.run().presence == Presence::live);
  if (touch_area("play", box)) play_or_pause(ui.session);
  hint_for_last_item(moving ? "Pause (Space)" : "Play (Space)");
  ui.place("play", box);
  if (ImGui::IsItemHovered()) fill(box, colours::hovered, px(4));
  Box icon = box.fitting(1).inset(px(7), px(7));
  if (moving) {
    fill(icon.cut_left(px(4)), colours::text);
    fill(icon.cut_right(px(4)), colours::text);
  } else {
    ImGui::GetWindowDrawList()->AddTriangleFilled(icon.min(), icon.at(1, 0.5), icon.at(0, 0), colours::text);
  }
}

Range sequences_of(const Past& past) {
  const auto last = static_cast<double>(past.snapshots.back().sequence);
  return {std::min(static_cast<double>(past.snapshots.front().sequence), last - 1), last};
}

std::size_t index_nearest(const Past& past, double share) {
  const double sequence = sequences_of(past).at(share);
  return std::ranges::min_element(
             past.snapshots, {},
             [&](const Mark& mark) { return std::abs(static_cast<double>(mark.sequence) - sequence); }) -
         past.snapshots.begin();
}

void draw_track(const Past& past, const Sight& sight, bool paused, Box track) {
  const auto x_of = [&, sequences = sequences_of(past)](std::uint64_t sequence) {
    return std::round(track.at(std::clamp(sequences.share_of(static_cast<double>(sequence)), 0.0, 1.0), 0).x);
  };
  const float middle = std::round(track.at(0, 0.5).y);
  const auto bar = [&](float x, float width, float reach, std::uint32_t colour) {
    fill({x, middle - reach, x + width, middle + reach}, colour);
  };
  bar(track.left, track.width(), px(1), colours::line);
  float last = -1;
  for (const Mark& mark : past.snapshots) {
    if (const float x = x_of(mark.sequence); std::exchange(last, x) != x)
      bar(x, px(1), px(3), mark.broken ? colours::faded(colours::bad, 0.6) : colours::faint);
  }
  if (const auto broken = past.first_broken())
    bar(x_of(past.snapshots[*broken].sequence) - px(1), px(2), px(9), colours::bad);
  if (sight.pinned->sequence != past.snapshots.front().sequence)
    bar(x_of(sight.pinned->sequence) - px(1), px(2), px(9), colours::accent);
  ImGui::GetWindowDrawList()->AddCircleFilled({x_of(sight.moment.snapshot->sequence), middle}, px(6),
                                              paused ? colours::warning : colours::text);
}

}  // namespace

void draw_timeline(Ui& ui, Box box) {
  const Panel panel("timeline", box, colours::panel);
  Session& session = ui.session;
  box = box.inset(px(8), px(5));
  draw_play_button(ui, box.cut_left(px(28)));

  const Box newest = box.cut_right(text_width("newest") + px(18));
  ImGui::SetCursorScreenPos(
      {newest.left, newest.top + std::floor((newest.height() - ImGui::GetFrameHeight()) / 2)});
  if (tab_button("newest", !session.cursor.paused(), "Follow the newest (End)"))
    session.cursor.follow_newest();
  // Of a fixed width, so that the track does not shift under the mouse.
  write(box.cut_right(px(110)).inset(px(6), 0), std::format("step {}", session.sight().moment.snapshot->step),
        {.align = 1});

  const Box track = box.inset(px(12), 0);
  touch_area("track", box);
  ui.place("timeline", track);
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemActivated() || is_dragged())
    session.cursor.seek(session.run(), [&](const Past& past, std::size_t) {
      return index_nearest(past, track.shares_of(io.MousePos)[0]);
    });
  const Sight& sight = session.sight();
  session.streams.read(session.run().id,
                       [&](const Past& past) { draw_track(past, sight, session.cursor.paused(), track); });
}

}  // namespace loom
