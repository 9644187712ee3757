#include "publisher/app/prices/signals.hpp"

#include <algorithm>
#include <cmath>

namespace loom::signals {
namespace {

using Bars = std::span<const Bar>;

/// Of `value(bar, the bar before)` over the last `count` bars.
template <class Value>
double mean_of(Bars known, std::size_t count, Value value) {
  double sum = 0;
  for (std::size_t i = known.size() - count; i < known.size(); ++i)
    sum += value(known[i], known[std::max<std::size_t>(i, 1) - 1]);
  return sum / static_cast<double>(count);
}

/// In percent, by the logarithm.
double change(const Bar& to, const Bar& from) { return 100 * std::log(to.close / from.close); }
double change_over(Bars known, std::size_t count) {
  return change(known.back(), known[known.size() - 1 - count]);
}

double volatility(Bars known, std::size_t count) {
  return std::sqrt(mean_of(
      known, count, [](const Bar& bar, const Bar& before) { return std::pow(change(bar, before), 2); }));
}

double mean_close(Bars known, std::size_t count) {
  return mean_of(known, count, [](const Bar& bar, const Bar&) { return bar.close; });
}

/// A market that stands still has nothing to divide by.
double ratio(double part, double whole, double if_still) { return whole > 0 ? part / whole : if_still; }

}  // namespace

Features features_at_end(Bars known) {
  const double close = known.back().close;
  const double mean = mean_close(known, 20);
  const double spread = std::sqrt(
      mean_of(known, 20, [&](const Bar& bar, const Bar&) { return std::pow(bar.close - mean, 2); }));
  const double gains = mean_of(
      known, 14, [](const Bar& bar, const Bar& before) { return std::max(0.0, bar.close - before.close); });
  const double moves = mean_of(
      known, 14, [](const Bar& bar, const Bar& before) { return std::abs(bar.close - before.close); });
  const double true_range = mean_of(known, 14, [](const Bar& bar, const Bar& before) {
    return std::max(bar.high, before.close) - std::min(bar.low, before.close);
  });
  const double lowest = std::ranges::min(known.last(14), {}, &Bar::low).low;
  const double highest = std::ranges::max(known.last(14), {}, &Bar::high).high;
  return {ratio(close - mean, spread, 0),
          volatility(known, 20),
          100 * ratio(gains, moves, 0.5),
          100 * ratio(close - lowest, highest - lowest, 0.5),
          change_over(known, 1),
          change_over(known, 5),
          change_over(known, 20),
          100 * true_range / close,
          100 * (close / mean_close(known, lookback) - 1),
          ratio(volatility(known, 5), volatility(known, 20), 1)};
}

Move move_ending(Bars known) {
  // So that a random walk gives each class about as often.
  const double small = 0.43 * std::sqrt(horizon) * volatility(known.first(known.size() - horizon), 20);
  const double move = change_over(known, horizon);
  return move > small ? buy : move < -small ? sell : hold;
}

Examples examples_in(Bars known, std::size_t most) {
  Examples examples;
  const std::size_t first = std::max(lookback + horizon + most, known.size() + 1) - most;
  for (std::size_t end = first; end <= known.size(); ++end) {
    examples.features.push_back(features_at_end(known.first(end - horizon)));
    examples.moves.push_back(move_ending(known.first(end)));
  }
  return examples;
}

}  // namespace loom::signals
