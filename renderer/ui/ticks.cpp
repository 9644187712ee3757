#include "renderer/ui/ticks.hpp"

#include <algorithm>
#include <format>

namespace loom {

std::vector<Tick> ticks_for(Range range, double room) {
  const auto [low, high] = std::minmax(range.low, range.high);
  const double step = round_step((high - low) / std::max(room, 2.0));
  const double largest = std::max(-low, high);
  if (!std::isnormal(step) || largest / step > 1e15) return {};
  const auto exponent = [](double value) { return static_cast<int>(std::floor(std::log10(value) + 1e-9)); };
  const bool plain = largest >= 1e-3 && largest < 1e7;
  std::vector<Tick> ticks;
  for (auto i = static_cast<std::int64_t>(std::ceil(low / step - 1e-6));
       static_cast<double>(i) <= high / step + 1e-6; ++i) {
    const double value = static_cast<double>(i) * step;
    std::string label = i == 0  ? "0"
                        : plain ? std::format("{:.{}f}", std::abs(value), std::max(0, -exponent(step)))
                                : std::format("{:.{}e}", std::abs(value),
                                              std::max(0, exponent(std::abs(value)) - exponent(step)));
    ticks.push_back({value, i < 0 ? "−" + label : label});
  }
  return ticks;
}

}  // namespace loom
