#pragma once

#include <future>

#include "renderer/platform/files.hpp"

namespace loom {

/// Writes a thinned copy of a recording on a thread of its own, while the recording goes on growing.
class Compaction {
 public:
  /// The copy is of at most `bytes`, unless what must stay is more.
  Compaction(const PrivateFile& recording, std::uint64_t bytes);
  /// Abandons an unfinished copy.
  ~Compaction();
  Compaction(const Compaction&) = delete;
  Compaction& operator=(const Compaction&) = delete;

  [[nodiscard]] bool ready() const;
  /// Adds what the recording has gained meanwhile, and puts the copy in its place. If it throws, the
  /// recording is as it was.
  std::unique_ptr<PrivateFile> finish(const PrivateFile& recording);

 private:
  std::uint64_t length_;
  std::unique_ptr<PrivateFile> copy_;
  std::stop_source stop_;
  std::future<void> writing_;
};

}  // namespace loom
