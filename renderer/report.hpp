#pragma once

#include "renderer/ui/status_line.hpp"

namespace loom {

/// What the render thread last said of itself, for `loom-renderer status`. Safe to use from any thread.
class Report {
 public:
  void update(const StatusFacts& facts, std::uint64_t frames);
  /// See docs/renderer.md for the fields.
  [[nodiscard]] std::string json(const Streams& streams, std::uint64_t rejected, bool headless) const;

 private:
  mutable std::mutex mutex_;
  StatusFacts facts_;
  std::uint64_t frames_ = 0;
};

}  // namespace loom
