#pragma once

#include "renderer/history/past.hpp"
#include "renderer/recording/format.hpp"

namespace loom {

struct RecordedRun {
  std::uint64_t id = 0;
  std::string name;
  /// Its snapshots and arrays are read when they are asked for.
  Past past;
};

/// The runs of a recording, up to its last whole record.
struct Recording {
  /// Reads no further than `length`. Throws if the file is no recording.
  explicit Recording(const std::filesystem::path& path, std::uint64_t length = UINT64_MAX);

  /// In the order of their first records.
  std::vector<RecordedRun> runs;
  /// What was cut off or damaged, and is left out.
  std::uint64_t unread_bytes = 0;
};

/// Opens one to be looked at: it warns of what is left out, and throws if nothing is left.
std::vector<RecordedRun> open_recording(const std::filesystem::path& path);

}  // namespace loom
