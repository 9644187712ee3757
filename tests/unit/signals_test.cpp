#include "publisher/app/prices/signals.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace loom::signals {
namespace {

TEST(Signals, SteadyRiseHasItsKnownFeatures) {
  std::vector<Bar> bars(lookback + horizon);
  for (std::size_t i = 0; i < bars.size(); ++i)
    bars[i].high = bars[i].low = bars[i].close = std::exp(0.001 * static_cast<double>(i));
  const Features expected{9.5 / std::sqrt(399.0 / 12), 0.1, 100, 100, 0.1, 0.5, 2, 0.1, 2.47, 1};
  EXPECT_THAT(features_at_end(bars), testing::Pointwise(testing::DoubleNear(0.01), expected));
  EXPECT_EQ(move_ending(bars), buy);
}

TEST(Signals, StillMarketIsFiniteAndAHold) {
  const std::vector<Bar> bars(lookback + horizon, {{}, 4, 4, 4});
  EXPECT_THAT(features_at_end(bars), testing::ElementsAre(0, 0, 50, 50, 0, 0, 0, 0, 0, 1));
  EXPECT_EQ(move_ending(bars), hold);
}

TEST(Signals, ExampleIsWhatWasKnownBeforeItsMove) {
  std::vector<Bar> bars = generated_bars(300);
  const Examples before = examples_in(bars, 100);
  ASSERT_EQ(before.features.size(), 100);
  EXPECT_EQ(before.features.back(), features_at_end(std::span(bars).first(300 - horizon)));
  for (const auto& [factor, move] : {std::pair(2.0, buy), {0.25, sell}}) {
    for (Bar& bar : std::span(bars).last(horizon)) bar.close *= factor;
    const Examples after = examples_in(bars, 100);
    EXPECT_EQ(after.features, before.features);
    EXPECT_EQ(after.moves.back(), move);
  }
  EXPECT_EQ(examples_in(bars, 1000).moves.size(), 300 - lookback - horizon + 1);
}

}  // namespace
}  // namespace loom::signals
