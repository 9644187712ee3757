#pragma once

#include <functional>
#include <thread>

namespace loom {

/// Calls `on_signal`, on a thread of its own, for SIGINT or SIGTERM. Make it before any other
/// thread, since those inherit its signal mask.
class StopSignals {
 public:
  explicit StopSignals(std::function<void()> on_signal);
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

 private:
  std::jthread thread_;
};

}  // namespace loom
