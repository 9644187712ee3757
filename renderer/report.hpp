#pragma once

#include "renderer/ui/status_line.hpp"

namespace loom {

/// What the render thread last said of itself, for `loom-renderer status`. Safe to use from any thread.
class Report {
 public:
  /// What other threads know.
  struct Counts {
    std::uint64_t frames = 0;
    std::uint64_t rejected = 0;
    bool headless = false;
    std::optional<Recorder::State> recording;
  };

  void update(const StatusFacts& facts);
  /// See docs/renderer.md for the fields.
  [[nodiscard]] std::string json(const Streams& streams, const Counts& counts) const;

 private:
  mutable std::mutex mutex_;
  StatusFacts facts_;
};

}  // namespace loom
