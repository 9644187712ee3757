#pragma once

#include "renderer/receiving/streams.hpp"
#include "renderer/session/look.hpp"

namespace loom {

/// Where in time the runs are seen: at their newest, or at a step where they stay until the user moves on.
class Cursor {
 public:
  /// Picks one of a past's snapshots, given the place of the current one.
  using Pick = std::function<std::size_t(const Past&, std::size_t current)>;

  explicit Cursor(const Streams& streams) : streams_(streams) {}

  /// Valid until the cursor next moves or forgets.
  const Sight& sight(const Run& run);
  /// Drops what it holds of all but these runs.
  void keep_only(const std::function<bool(std::uint64_t run)>& stays);

  /// Pauses there. Other runs go to their nearest step.
  void seek(const Run& run, const Pick& pick);
  void pause(const Run& run);
  /// From the start, if it is at the end.
  void play(const Run& run);
  void follow_newest();
  /// Moves a playing cursor on, and returns when it is next due.
  Clock::time_point advance(const Run& run, Clock::time_point now);
  /// Makes the current step the one that the change view compares with.
  void pin(const Run& run);

  /// Of the snapshot that it is at, for a run that it has a sight of.
  [[nodiscard]] std::uint64_t sequence(const Run& run) const { return places_.at(run.id).sequence; }
  [[nodiscard]] bool paused() const { return step_.has_value(); }
  [[nodiscard]] bool playing() const { return playing_; }
  /// Why the last move did not bring its snapshot.
  [[nodiscard]] const std::string& problem() const { return problem_; }

 private:
  struct Place {
    Sight sight;
    /// Of the snapshot that was asked for, which a damaged record can keep from being the sight's.
    std::uint64_t sequence = 0;
    std::optional<std::uint64_t> version = {};
  };
  void load(const Run& run, Place& place, const Pick& pick);

  const Streams& streams_;
  std::map<std::uint64_t, Place> places_;
  std::optional<std::int64_t> step_;
  bool playing_ = false;
  Clock::time_point next_frame_;
  std::optional<std::int64_t> pinned_step_;
  std::map<std::uint64_t, std::shared_ptr<const Snapshot>> pinned_;
  std::string problem_;
};

}  // namespace loom
