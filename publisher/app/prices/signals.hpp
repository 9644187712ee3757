// What the trading demo learns from. Each function sees only the bars that it is given, so none can look
// ahead.
#pragma once

#include <array>
#include <span>

#include "publisher/app/prices/bars.hpp"

namespace loom::signals {

inline constexpr std::array feature_names{
    "z-score 20",   "volatility 20 (%)", "RSI 14",     "stochastic 14",    "return 1 (%)",
    "return 5 (%)", "return 20 (%)",     "ATR 14 (%)", "over mean 50 (%)", "volatility 5/20"};
inline constexpr std::array class_names{"sell", "hold", "buy"};
enum Move : std::uint8_t { sell, hold, buy };

/// The bars that features need, and those that pass before a move is known.
inline constexpr std::size_t lookback = 50;
inline constexpr std::size_t horizon = 5;

using Features = std::array<double, feature_names.size()>;

/// At the last of `known`, which holds at least `lookback` bars.
Features features_at_end(std::span<const Bar> known);

/// What would have been right `horizon` bars before the end. A move that is small for its time is a hold.
Move move_ending(std::span<const Bar> known);

struct Examples {
  std::vector<Features> features;
  std::vector<Move> moves;
};

/// The latest whose moves are known, oldest first.
Examples examples_in(std::span<const Bar> known, std::size_t most);

}  // namespace loom::signals
