#pragma once

#include "renderer/history/kept.hpp"
#include "schema/notes.hpp"
#include "schema/snapshot.hpp"

namespace loom {

/// One publish, with the arrays that go with it.
struct Moment {
  std::shared_ptr<const Snapshot> snapshot;
  std::shared_ptr<const Array> target = {};
  std::shared_ptr<const Array> points = {};
  bool operator==(const Moment&) const = default;
};

/// What is kept of one run. Each list is in the order of its sequences.
struct Past {
  std::vector<Kept<Snapshot>> snapshots;
  std::vector<Kept<Array>> targets;
  std::vector<Kept<Array>> points;
  Notes notes;

  void add(const std::shared_ptr<const Snapshot>& snapshot);
  void add(const Notes& newer);
  /// Replaces one of the same sequence.
  void add(Kept<Snapshot> kept);
  /// Drops an eighth of the snapshots, and the arrays that only they used. Returns false if none may go.
  bool thin();
  /// Keeps the arrays that some snapshot goes with, and the newest.
  void drop_unused_arrays();
  [[nodiscard]] std::size_t bytes() const;

  /// An array goes with the publishes after it. The newest also goes with the last publish, and the first
  /// with all those before it.
  [[nodiscard]] Moment moment(std::size_t index) const;
  /// The last snapshot up to that sequence, or else the first.
  [[nodiscard]] std::size_t index_at(std::uint64_t sequence) const;
  /// The latest of those nearest to the step.
  [[nodiscard]] std::size_t index_near(double step) const;
  [[nodiscard]] std::optional<std::size_t> first_broken() const;
};

}  // namespace loom
