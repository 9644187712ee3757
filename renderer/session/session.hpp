#pragma once

#include "renderer/session/cursor.hpp"
#include "renderer/session/settings.hpp"

namespace loom {

/// All that the user has chosen: the run, the time and the look. The interface only shows and edits this.
class Session {
 public:
  /// A `view` other than View::Auto takes the place of the remembered ones.
  Session(const Streams& all, Settings remembered, View view);

  /// Takes in what has arrived, and returns when it is next due.
  Clock::time_point refresh(Clock::time_point now);

  /// In the order of their names, and then of their starts.
  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  /// Those that no restart has taken over from.
  [[nodiscard]] std::vector<const Run*> current_runs() const;
  /// Its name, and its number among the runs of that name if there are others.
  [[nodiscard]] std::string label(const Run& run) const;
  /// The newest run of a name stands for the name, and so for later runs of it too.
  void select(std::uint64_t run);
  void step_run(int direction);

  /// Until one is selected, it is the run that started last. All below needs one.
  [[nodiscard]] bool has_run() const { return run_.snapshot != nullptr; }
  [[nodiscard]] const Run& run() const { return run_; }
  const Sight& sight() { return cursor.sight(run_); }
  Look& look() { return look_; }
  Scene scene(Size size = {}) { return look_.scene(sight(), size); }
  /// The look that another run has, or would have.
  [[nodiscard]] Look look_of(const Run& run) const;

  [[nodiscard]] Settings settings() const;

  const Streams& streams;
  Cursor cursor;
  Panels panels;
  Placement window;
  /// See Budget.
  double budget;
  bool help = false;
  /// The input that the keys move.
  std::uint32_t chosen_input = 0;
  /// Where the plots are zoomed in.
  std::optional<Range> plot_steps;
  /// Where there is no room for all of them.
  std::ptrdiff_t first_plot = 0;

 private:
  void focus();
  [[nodiscard]] Look stored_look(const std::string& name, const Network& network) const;

  View view_;
  std::vector<Run> runs_;
  Run run_;
  std::string chosen_name_;
  std::uint64_t chosen_run_ = 0;
  /// The look in use is kept apart, under its name.
  Look look_;
  std::optional<std::string> look_name_;
  std::map<std::string, Look> looks_;
};

}  // namespace loom
