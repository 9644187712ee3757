#pragma once

#include <algorithm>

#include "schema/snapshot.hpp"

namespace loom {

/// For condition variables. libstdc++ overflows on time_point::max(), and then spins in place of waiting.
inline Clock::time_point within_an_hour(Clock::time_point deadline) {
  return std::min(deadline, Clock::now() + std::chrono::hours(1));
}

}  // namespace loom
