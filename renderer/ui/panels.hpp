// The parts of the interface. Each only shows and edits the session, and all but the first two need a run.
#pragma once

#include "renderer/session/session.hpp"
#include "renderer/ui/widgets.hpp"
#include "renderer/window/pictures.hpp"

namespace loom {

struct Ui {
  Session& session;
  Pictures& pictures;
  StatusFacts& facts;
  Clock::time_point now;
  /// Whether the mouse has changed a picture in this frame.
  bool steered = false;
  Slot focused_slot = main_slot;

  /// For the status report.
  void place(std::string name, Box box) const {
    facts.layout[std::move(name)] = {static_cast<int>(box.left), static_cast<int>(box.top),
                                     static_cast<int>(box.width()), static_cast<int>(box.height())};
  }
};

void draw_screen(Ui& ui);
void draw_help(Ui& ui, Box screen);

void draw_run_list(Ui& ui, Box box);
/// How much goes around the picture. Without margins it fills the box unless it keeps its true shape.
enum class Dress : std::uint8_t { full, bare, stretched };
void draw_canvas(Ui& ui, Box box, Dress dress);
void draw_grid(Ui& ui, Box box);
void draw_inspector(Ui& ui, Box box);
/// Within the inspector.
void draw_health(Ui& ui);
void draw_plots(Ui& ui, Box box);
void draw_timeline(Ui& ui, Box box);

}  // namespace loom
