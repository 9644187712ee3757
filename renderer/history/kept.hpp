#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace loom {

/// What thinning and the timeline need to know of a snapshot or an array, without reading it.
struct Mark {
  std::uint64_t sequence = 0;
  std::int64_t step = 0;
  /// See Snapshot.
  bool landmark = false;
  bool broken = false;
  /// What keeping it costs.
  std::size_t bytes = 0;
  /// Of its record, if it is in a recording.
  std::uint64_t offset = 0;
};

template <class T>
struct Kept : Mark {
  /// Gives the same object for as long as anybody holds it. Throws if a recording cannot be read.
  std::function<std::shared_ptr<const T>()> get;
};

}  // namespace loom
