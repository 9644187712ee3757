#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace loom {

/// UTC where a file gives an offset, and otherwise the file's own clock.
using BarTime = std::chrono::sys_time<std::chrono::milliseconds>;

struct Bar {
  BarTime time;
  double high = 0;
  double low = 0;
  double close = 0;
  bool operator==(const Bar&) const = default;
};

/// Bars come oldest first, with positive prices. docs/watching.md lists the forms that are read. Anything
/// else throws, with the line, the value and the fix.
std::vector<Bar> read_prices(const std::filesystem::path& path);
std::vector<Bar> parse_prices(std::string_view bytes);

/// Hourly, and the same every time. Whether a move goes on or turns back depends on the volatility, by a rule
/// that drifts, so there is something to learn and a reason to learn it again.
std::vector<Bar> generated_bars(std::size_t count);

/// One line: how many, from when to when, and at what prices. There must be some.
std::string summary_of(const std::vector<Bar>& bars);

}  // namespace loom
