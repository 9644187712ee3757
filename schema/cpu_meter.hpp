#pragma once

#include <ctime>

#include "schema/snapshot.hpp"

namespace loom {

/// The processor time of all this process's threads.
class CpuMeter {
 public:
  /// Since the last call, or since construction.
  Seconds take() {
    const std::clock_t now = std::clock();
    return Seconds(static_cast<double>(now - std::exchange(last_, now)) / CLOCKS_PER_SEC);
  }

 private:
  std::clock_t last_ = std::clock();
};

}  // namespace loom
