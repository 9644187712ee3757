// What the keys and the mouse do, without a window.
#include <gmock/gmock.h>

#include "renderer/session/actions.hpp"
#include "renderer/session/commands.hpp"
#include "renderer/ui/ticks.hpp"
#include "tests/support/feeder.hpp"

namespace loom::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class Sessions : public testing::Test {
 protected:
  Sessions() {
    for (std::uint64_t n = 1; n <= 20; ++n) feeder.publish(n);
  }
  void keys(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      session.refresh(Clock::now());
      press(session, name, {2, 3});
    }
  }
  Scene scene() {
    session.refresh(Clock::now());
    return session.scene({8, 8});
  }
  std::int64_t step() { return scene().snapshot->step; }

  Streams streams{{.history_bytes = 60'000}};
  Feeder feeder{streams, 1, "a", policy(4, {6})};
  Session session{streams, {}, View::Auto};
};

TEST_F(Sessions, NewDataNeverMovesAPausedCursor) {
  feeder.note({.features = {{1, 20, {0, 0, 0.5, 0.5}}}});
  keys({"Space"});
  const Scene paused = scene();
  for (std::uint64_t n = 21; n <= 30000; ++n) feeder.publish(n);
  feeder.note({.features = {{2, 30000, {0, 0, -1, -1}}}});
  Feeder(streams, 2, "a").publish(1);
  ASSERT_THAT(sequences_of(feeder.past()), testing::Not(testing::Contains(20)));
  EXPECT_EQ(scene(), paused);

  keys({"Left"});
  EXPECT_LT(step(), 200);
  keys({"Right"});
  EXPECT_GT(step(), 200);
  keys({"End"});
  EXPECT_EQ(scene().snapshot->run, 2);
}

TEST_F(Sessions, AnotherRunIsSeenAtThePausedStep) {
  Feeder other(streams, 2, "b");
  other.publish(1);
  keys({"Tab"});
  for (std::uint64_t n = 2; n <= 30; ++n) other.publish(n);
  keys({"Space", "Tab"});
  EXPECT_EQ(scene().snapshot->run, 2);
  EXPECT_EQ(step(), 200);
}

TEST_F(Sessions, KeysStepThroughTimeAndPlayEndsOnTheNewest) {
  keys({"Left", "Left"});
  EXPECT_EQ(step(), 180);
  keys({"Home", "Left", "Right", "k", "PgDn", "9"});
  EXPECT_EQ(step(), 50);
  EXPECT_EQ(scene().pinned->step, 20);

  streams.disconnect("a");
  keys({"Space"});
  std::vector<std::int64_t> played;
  for (auto now = Clock::now(); session.cursor.playing();) {
    session.refresh(now += 50ms);
    played.push_back(session.scene().snapshot->step);
  }
  EXPECT_EQ(played.size(), 15);
  EXPECT_EQ(played.back(), 200);
  EXPECT_FALSE(session.cursor.paused());

  feeder.publish(21, NAN);
  feeder.publish(22, NAN);
  keys({"b"});
  EXPECT_EQ(step(), 210);
}

TEST_F(Sessions, ZoomKeepsThePointUnderTheMouseAndHasLimits) {
  scene();
  zoom(session, 4, {0.75, 0.25});
  EXPECT_EQ(scene().axis_range(0), (Range{0.125, 0.625}));
  EXPECT_EQ(scene().axis_range(1), (Range{-0.625, -0.125}));
  for (int i = 0; i < 200; ++i) keys({"+"});
  EXPECT_NEAR(scene().axis_range(0).span(), 2e-5, 1e-12);
  keys({"h", "d"});
  EXPECT_NEAR(scene().axis_range(0).low, -0.8, 1e-12);
}

TEST_F(Sessions, SlidersFollowTheFeaturesUntilOneIsMoved) {
  feeder.note({.features = {{1, 20, {0.1, 0.2, 0.3, 0.4}}}});
  EXPECT_THAT(scene().slice().origin, ElementsAre(0, 0, 0.3, 0.4));
  keys({"x"});
  EXPECT_THAT(scene().viewport.axes, ElementsAre(2, 1));
  EXPECT_THAT(scene().slice().origin, ElementsAre(0.1, 0, 0, 0.4));
  keys({"Down", "."});
  feeder.note({.features = {{2, 20, {-1, -1, -1, -1}}}});
  EXPECT_THAT(scene().slice().origin, ElementsAre(0.1, 0, 0, testing::DoubleNear(0.5, 1e-12)));
  keys({"f"});
  EXPECT_EQ(scene().value_of(3), -1);
}

TEST_F(Sessions, AFixedRangeGoesWhenTheColoursChangeTheirMeaning) {
  keys({"1", "r", "5"});
  EXPECT_EQ(scene().style.range, (Range{2, 3}));
  keys({"9"});
  EXPECT_EQ(scene().style.range, std::nullopt);
}

TEST_F(Sessions, AChosenNameStaysAndFollowsItsRestartsButAnOlderRunCanBeHeld) {
  Feeder(streams, 2, "seed 10").publish(1);
  Feeder(streams, 3, "seed 9").publish(1);
  EXPECT_EQ(scene().snapshot->run, 3);
  keys({"Tab"});
  EXPECT_EQ(scene().snapshot->run, 2);
  Feeder(streams, 4, "other").publish(1);
  Feeder(streams, 5, "seed 10").publish(1);
  EXPECT_EQ(scene().snapshot->run, 5);
  keys({"Shift+Tab"});
  Feeder(streams, 6, "seed 10").publish(1);
  EXPECT_EQ(scene().snapshot->run, 2);
  EXPECT_EQ(session.label(session.run()), "seed 10 #1");
  EXPECT_EQ(session.current_runs().size(), 6);
  streams.disconnect("seed 10");
  keys({"Shift+Tab", "g"});
  EXPECT_EQ(session.current_runs().size(), 4) << "the grid leaves out runs that were restarted";
}

TEST_F(Sessions, EachStreamHasItsOwnLookAndOtherInputsLoseTheZoom) {
  keys({"1", "+", "c"});
  Feeder(streams, 2, "b").publish(1);
  EXPECT_EQ(scene().view, View::Rgb);
  keys({"Tab"});
  EXPECT_EQ(scene().axis_range(0), (Range{-0.8, 0.8}));
  Feeder(streams, 3, "a").publish(1);
  EXPECT_EQ(scene().axis_range(0), (Range{-1, 1}));
  EXPECT_TRUE(scene().style.contours);
}

TEST_F(Sessions, NoOrderOfKeysGivesASceneThatDoesNotFitItsNetwork) {
  Builder one(1);
  one.linear(one.input(), 1);
  Feeder(streams, 2, "one", one.finish()).publish(1);
  Feeder picture(streams, 3, "picture");
  picture.publish(1);
  picture.note({.target = one_cell(1, 0, 1)});
  std::set<std::string_view> all;
  for (const Command& command : commands()) {
    for (const std::string_view key : command.keys)
      ASSERT_TRUE(all.insert(key).second) << key << " does two things";
  }
  const std::vector list(all.begin(), all.end());
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int i = 0; i < 20000; ++i) {
    keys({list[random() % list.size()]});
    const Scene now = scene();
    ASSERT_EQ(view_mismatch(now.view, now.network()), "");
    ASSERT_LT(now.style.output,
              now.target && now.view != View::Curve ? now.target->channels : now.network().outputs.size());
    for (std::size_t axis = 0; axis < now.axis_count(); ++axis) {
      ASSERT_LT(now.viewport.axes[axis], now.network().inputs.size());
      ASSERT_TRUE(std::isnormal(now.axis_range(axis).span()));
    }
  }
}

TEST(Budget, HoldsPicturesToItsShareButNeverForLong) {
  Budget budget;
  Clock::time_point now = Clock::now();
  EXPECT_EQ(budget.spend(1s, now), now) << "nobody is training";
  budget.set(0.05);
  const Clock::time_point start = now;
  for (int i = 0; i < 1000; ++i) now = std::max(now + 2ms, budget.spend(2ms, now + 2ms));
  EXPECT_NEAR(Seconds(now - start).count(), 40, 0.3);
  EXPECT_EQ(budget.spend(1min, now), now + 2s);
  EXPECT_EQ(Budget::share_of_cpu(0.05, 2, 2), 0.05);
  EXPECT_EQ(Budget::share_of_cpu(0.05, 1, 8), 0.375);
}

TEST(Ticks, AreRoundAndTellEachOtherApart) {
  const auto labels = [](Range range) {
    std::vector<std::string> result;
    for (const Tick& tick : ticks_for(range, 4)) result.push_back(tick.label);
    return result;
  };
  EXPECT_THAT(labels({1, -1}), ElementsAre("−1.0", "−0.5", "0", "0.5", "1.0"));
  EXPECT_THAT(labels({100000.001, 100000.031}), ElementsAre("100000.01", "100000.02", "100000.03"));
  EXPECT_THAT(labels({0, 3e-7}), ElementsAre("0", "1e-07", "2e-07", "3e-07"));
}

}  // namespace
}  // namespace loom::test
