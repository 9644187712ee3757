#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace loom {

/// Of an axis, `low` is at the left or the bottom, and may be the larger.
struct Range {
  double low = 0;
  double high = 1;

  [[nodiscard]] double span() const { return high - low; }
  [[nodiscard]] double at(double share) const { return low + share * span(); }
  [[nodiscard]] double share_of(double value) const { return (value - low) / span(); }
  [[nodiscard]] Range with(Range other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool operator==(const Range&) const = default;
};

/// The extent of no values at all, which any value widens.
inline constexpr Range no_values{HUGE_VAL, -HUGE_VAL};

/// The least of 1, 2 and 5 times a power of ten that is at least `rough`.
double round_step(double rough);

/// Round bounds around `data`, which may be no_values. `previous` stays for as long as the data
/// fit in it and fill half of it, so that colours do not flicker.
Range steady_range(Range data, std::optional<Range> previous, bool about_zero);

}  // namespace loom
