#include "publisher/app/prices/times.hpp"

#include <algorithm>

#include "publisher/app/prices/stamp.hpp"

namespace loom::prices {

std::vector<BarTime> read_times(std::span<const Cell> cells) {
  // Each ends at the first cell that is no date in its order.
  std::array<std::vector<BarTime>, std::tuple_size_v<Stamp>> readings;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Stamp stamp = parse_stamp(cells[i].text);
    for (std::size_t order = 0; order < stamp.size(); ++order) {
      if (const auto& time = stamp[order]; time && readings[order].size() == i)
        readings[order].push_back(*time);
    }
    if (std::ranges::any_of(readings, [&](const auto& times) { return times.size() > i; })) continue;
    cells[i].refuse(
        stamp == Stamp{}
            ? "is not a date; write it as YYYY-MM-DD HH:MM"
            : "has its day and month in another order than the dates above; write all as YYYY-MM-DD");
  }

  // A wrong order shuffles the bars.
  const auto merit = [&](const std::vector<BarTime>& times) {
    if (times.size() < cells.size()) return 0;
    return std::ranges::is_sorted(times) || std::ranges::is_sorted(times, std::greater{}) ? 2 : 1;
  };
  const auto& day_first = readings[0];
  const auto& month_first = readings[1];
  const auto& best = *std::ranges::max_element(readings, {}, merit);
  // A year of two digits comes first only if nothing else fits.
  if (&best == &day_first && merit(month_first) == merit(day_first) && day_first != month_first) {
    cells[std::ranges::mismatch(day_first, month_first).in1 - day_first.begin()].refuse(
        "could have the day or the month first, and no other date tells; write the dates as YYYY-MM-DD");
  }
  return best;
}

}  // namespace loom::prices
