#pragma once

#include <algorithm>
#include <optional>

#include "schema/snapshot.hpp"

namespace loom {

/// The share of a device's time that following new weights may take from whoever is training on it. What the
/// user asks for is never held back.
class Budget {
 public:
  static constexpr double default_share = 0.05;

  /// Of a device with that many cores, on which trainers keep `busy_cores` at work: `chosen`, or more while
  /// over half of it is idle.
  static double share_of_cpu(double chosen, double busy_cores, double cores) {
    return std::max(chosen, 0.5 - busy_cores / cores);
  }

  /// None while nobody is training.
  void set(std::optional<double> share) { share_ = share < 1.0 ? share : std::nullopt; }
  [[nodiscard]] const std::optional<double>& share() const { return share_; }

  /// Counts time of the whole device, and returns when the next picture may begin.
  Clock::time_point spend(Seconds time, Clock::time_point now) {
    using namespace std::chrono_literals;
    if (!share_) return free_ = now;
    // A little unused time is saved. Debts are forgiven in the end, since a compiler's work counts too.
    free_ = std::max(free_, now - 250ms) + std::chrono::duration_cast<Clock::duration>(time / *share_);
    return free_ = std::min(free_, now + 2s);
  }

 private:
  std::optional<double> share_;
  Clock::time_point free_;
};

}  // namespace loom
