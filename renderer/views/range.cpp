#include "renderer/views/range.hpp"

#include <algorithm>

namespace loom {

double round_step(double rough) {
  const double power = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= rough * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

Range steady_range(Range data, std::optional<Range> previous, bool about_zero) {
  if (data.low > data.high) return previous.value_or(Range{about_zero ? -1.0 : 0.0, 1});
  if (about_zero) data.low = -(data.high = std::max(-data.low, data.high));
  if (data.span() == 0) {
    const double margin = data.low == 0 ? 1 : std::abs(data.low) / 10;
    data = {data.low - margin, data.high + margin};
  }
  if (previous && previous->low <= data.low && data.high <= previous->high &&
      data.span() >= previous->span() / 2)
    return *previous;
  const double step = round_step(data.span() / 20);
  return {std::floor(data.low / step) * step, std::ceil(data.high / step) * step};
}

}  // namespace loom
