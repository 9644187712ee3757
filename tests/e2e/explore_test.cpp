// The whole interface, under real mouse and key events.
#include <gmock/gmock.h>

#include <fstream>

#include "tests/support/desktop.hpp"
#include "tests/support/expected_pixels.hpp"
#include "tests/support/feeder.hpp"
#include "tests/support/rig.hpp"

namespace loom::test {
namespace {

using Json = nlohmann::json;

class Exploring : public testing::Test {
 protected:
  void SetUp() override {
    if (!desktop) GTEST_SKIP() << "there is no Xvfb to open a window on";
    open({"--size", "1100x680"});
  }
  void open(std::vector<std::string> options) {
    options.insert(options.end(), {"--scale", "1"});
    rig.start(options, desktop->environment());
    desktop->point_at({2, 2});
  }

  /// Left, top, width and height.
  [[nodiscard]] std::array<int, 4> box(const std::string& part) const {
    Json found;
    eventually([&] { return !(found = rig.status()["layout"][part]).is_null(); });
    return found;
  }
  [[nodiscard]] Point within(const std::string& part, double across = 0.5, double down = 0.5) const {
    const auto [left, top, width, height] = box(part);
    return {left + static_cast<int>(across * width), top + static_cast<int>(down * height)};
  }
  [[nodiscard]] Size size_of(const std::string& part) const {
    return {static_cast<std::uint32_t>(box(part)[2]), static_cast<std::uint32_t>(box(part)[3])};
  }
  [[nodiscard]] std::vector<std::uint8_t> grab(const std::string& part) const {
    return desktop->grab(size_of(part), within(part, 0, 0));
  }
  [[nodiscard]] bool has_colour(const std::string& part, std::uint32_t colour) const {
    const std::vector<std::uint8_t> pixels = grab(part);
    return !std::ranges::search(pixels, std::bit_cast<std::array<std::uint8_t, 4>>(colour)).empty();
  }

  [[nodiscard]] Json shown() const { return rig.status()["shown"]; }
  [[nodiscard]] bool comes_near(const std::string& pointer, double expected) const {
    const Json::json_pointer place("/shown" + pointer);
    return eventually([&] { return std::abs(rig.status().value(place, NAN) - expected) < 1e-6; });
  }
  /// Whether a part of the window comes to be the rgb view of the scene.
  [[nodiscard]] bool comes_to_show(Scene scene, const std::string& part = "picture") const {
    desktop->point_at({2, 2});
    return eventually([&] {
      scene.size = size_of(part);
      return worst_channel_error(scene, grab(part), 3000) <= 1;
    });
  }

  void publish(TestPublisher& trainer, const Snapshot& snapshot, std::int64_t step) const {
    trainer.publish(snapshot, step);
    ASSERT_TRUE(rig.reports("/streams/0/step", step));
  }

  std::unique_ptr<Desktop> desktop = Desktop::open();
  Rig rig;
  std::shared_ptr<Snapshot> network = mlp(Op::Sin, 24, 2);
};

TEST_F(Exploring, DragPansScrollZoomsAndHoverIsExactAfterTheTrainerHasGone) {
  auto reversed = std::make_shared<Network>(*network->network);
  std::swap(reversed->inputs[1].low, reversed->inputs[1].high);
  network->network = reversed;
  {
    TestPublisher trainer(rig);
    publish(trainer, *network, 1);
  }
  Scene scene{network, View::Rgb, {}};
  ASSERT_TRUE(comes_to_show(scene));
  const auto [left, top, width, height] = box("picture");

  desktop->drag({left + 50, top + 60}, {left + 150, top + 110});
  scene.viewport.ranges = {Range{-1 - 200.0 / width, 1 - 200.0 / width},
                           Range{1 - 100.0 / height, -1 - 100.0 / height}};
  ASSERT_TRUE(comes_to_show(scene));

  desktop->click({left, top}, 4);
  scene.viewport.ranges = {Range{scene.axis_range(0).low, scene.axis_range(0).at(0.8)},
                           Range{scene.axis_range(1).at(0.2), scene.axis_range(1).high}};
  ASSERT_TRUE(comes_to_show(scene));

  desktop->point_at({left + 30, top + 40});
  const std::array point{scene.axis_range(0).at(30.5 / width), scene.axis_range(1).at(1 - 40.5 / height)};
  ASSERT_TRUE(comes_near("/probe/inputs/0", point[0]));
  EXPECT_THAT(
      shown()["probe"]["outputs"].get<std::vector<double>>(),
      testing::Pointwise(testing::DoubleNear(1e-9), Reference(reversed->graph, network->weights)(point)));
  desktop->press("h");
  EXPECT_TRUE(comes_to_show({network, View::Rgb, {}}));
}

TEST_F(Exploring, ManyInputsHaveSlidersFeaturesAndPoints) {
  const auto wide = policy(5, {9});
  TestPublisher trainer(rig);
  publish(trainer, *wide, 1);
  desktop->press("y");
  ASSERT_TRUE(rig.reports("/shown/axes/1/input", 2));
  desktop->click(within("slider 4", 0.995));
  Scene scene{wide, View::Rgb, {}};
  scene.viewport = {.axes = {0, 2}, .values = {{4, 1}}};
  ASSERT_TRUE(comes_to_show(scene));

  trainer.features(std::array{0.5, 0.1, -0.5, 0.2, 0.3});
  ASSERT_TRUE(comes_near("/centre/4", 0.3));
  const Point marker = within("picture", 0.75, 0.75);
  const auto is_white = [&] { return desktop->grab({1, 1}, {marker[0] + 7, marker[1]})[0] > 210; };
  EXPECT_TRUE(eventually(is_white)) << "the ring around the live features";

  Array points{.rows = 100'000, .columns = 6};
  for (std::uint32_t row = 0; row < points.rows; ++row)
    points.values.insert(points.values.end(), {static_cast<float>(row) / 1e5F, 0, 0, 0, 0, 3});
  trainer.points(std::move(points));
  EXPECT_TRUE(eventually([&] { return has_colour("picture", class_colour(3)); }));
  desktop->press("p");
  EXPECT_TRUE(eventually([&] { return !has_colour("picture", class_colour(3)); }));
}

TEST_F(Exploring, EveryViewIsAClickAwayAndIsWhatAScreenshotGives) {
  TestPublisher trainer(rig);
  trainer.target({.rows = 2, .columns = 2, .values = {0, 1, 0.5, 0.25}});
  publish(trainer, *mlp(Op::Sin, 24, 2, 9), 1);
  publish(trainer, *network, 2);
  for (const std::vector<std::string>& options : {std::vector<std::string>{}, {"--no-sharing"}}) {
    if (!options.empty()) open(options);
    for (const View view : {View::Scalar, View::Rgb, View::Classes, View::Curve, View::Neurons, View::Target,
                            View::Error, View::Change, View::Surface}) {
      desktop->click(within("view " + view_name(view)));
      ASSERT_TRUE(rig.reports("/shown/view", view_name(view)));
      const std::string part = view == View::Target ? "target" : "picture";
      // Rules are drawn over curves, and axes behind a surface, whose edges are also smoothed.
      const double allowed = view == View::Curve || view == View::Surface ? 0.06 : 0;
      EXPECT_TRUE(eventually([&] {
        const std::vector<std::uint8_t> window = grab(part);
        const std::vector<std::uint8_t> still = rig.pixels(size_of(part));
        double differing = 0;
        for (std::size_t i = 0; i < still.size(); ++i)
          differing += static_cast<double>(std::abs(window.at(i) - still[i]) > 3);
        return differing <= allowed * static_cast<double>(still.size());
      })) << view_name(view);
    }
  }
  const std::vector<std::uint8_t> before = rig.pixels({64, 64});
  desktop->drag(within("picture"), within("picture", 0.7));
  EXPECT_TRUE(eventually([&] { return rig.pixels({64, 64}) != before; })) << "dragging orbits";
}

TEST_F(Exploring, ClicksOpenALayerAndEnlargeAUnit) {
  TestPublisher trainer(rig);
  publish(trainer, *network, 1);
  desktop->click(within("layer 2"));
  ASSERT_TRUE(rig.reports("/shown/layer", 2));
  const auto [left, top, width, height] = box("picture");
  ASSERT_TRUE(rig.reports("/shown/width", width));
  desktop->click({left + width / 2 + 20, top + height / 2 - 20});
  ASSERT_TRUE(rig.reports("/shown/unit", 1));
  desktop->press("BackSpace");
  EXPECT_TRUE(eventually([&] { return !shown().contains("unit"); }));
}

TEST_F(Exploring, ARangeCanBeTypedWithoutTheDigitsActingAsKeys) {
  TestPublisher trainer(rig);
  publish(trainer, *network, 1);
  desktop->press("1");
  ASSERT_TRUE(rig.reports("/shown/view", "scalar"));
  desktop->click(within("range high"));
  for (const char* key : {"2", "5", "Return"}) desktop->press(key);
  EXPECT_TRUE(comes_near("/range/1", 25));
  EXPECT_EQ(shown()["view"], "scalar");
}

TEST_F(Exploring, TheTimelineAndThePlotsSeekAndTheBannerLeadsToTheFirstNan) {
  TestPublisher trainer(rig);
  const auto at = [&](int step) {
    network->scalars = {{"loss", 1.0 / (step + 1)}};
    return std::make_shared<Snapshot>(shifted(*network, step < 70 ? 0.002F * static_cast<float>(step) : NAN));
  };
  for (int step = 0; step <= 40; step += 10) publish(trainer, *at(step), step);
  desktop->click(within("timeline", 0.26));
  ASSERT_TRUE(rig.reports("/shown/step", 10));
  desktop->click(within("plot loss", 0.73));
  ASSERT_TRUE(rig.reports("/shown/step", 30));

  for (int step = 41; step <= 100; ++step) trainer.publish(*at(step), step);
  ASSERT_TRUE(rig.reports("/streams/0/step", 100));
  const Point banner = within("banner");
  EXPECT_TRUE(comes_to_show({at(30), View::Rgb, {}}));
  desktop->click(banner);
  ASSERT_TRUE(rig.reports("/shown/step", 70));
  EXPECT_TRUE(eventually([&] { return has_colour("picture", 0xffff00ff); }));
  desktop->press("Left");
  EXPECT_TRUE(comes_to_show({at(69), View::Rgb, {}}));
  desktop->press("Home");
  ASSERT_TRUE(rig.reports("/shown/step", 0));
  desktop->press("space");
  EXPECT_TRUE(rig.reports("/shown/paused", false));
  EXPECT_TRUE(rig.reports("/shown/step", 100));
}

TEST_F(Exploring, SixtyFourRunsOfOneNameStayApartInAGridThatMovesAsOne) {
  std::vector<std::unique_ptr<TestPublisher>> sweep;
  for (int i = 0; i < 64; ++i)
    sweep.emplace_back(std::make_unique<TestPublisher>(rig, "%s##{}"))->publish(*mlp(Op::Sin, 24, 2, i), i);
  ASSERT_TRUE(eventually([&] { return rig.status()["streams"].size() == 64; }));
  const Json streams = rig.status()["streams"];
  const auto tile = [&](std::size_t i) { return "tile " + streams[i]["run"].get<std::string>(); };
  desktop->press("g");
  const auto [left, top, width, height] = box(tile(5));
  desktop->drag({left + 5, top + 5}, {left + 25, top + 5});
  for (std::size_t i = 0; i < 64; ++i) {
    Scene scene{mlp(Op::Sin, 24, 2, streams[i]["step"]), View::Rgb, {}};
    scene.viewport.ranges[0] = {-1 - 40.0 / width, 1 - 40.0 / width};
    ASSERT_TRUE(comes_to_show(scene, tile(i))) << i;
  }
  desktop->click(within(tile(9)));
  EXPECT_TRUE(rig.reports("/shown/run", streams[9]["run"]));
  desktop->click(within("run " + streams[12]["run"].get<std::string>()));
  EXPECT_TRUE(rig.reports("/shown/run", streams[12]["run"]));
}

TEST_F(Exploring, ViewsAndPlacementSurviveAKillAndABadSettingsFileDoesNoHarm) {
  TestPublisher trainer(rig);
  publish(trainer, *network, 1);
  desktop->move({70, 90});
  desktop->resize({900, 600});
  for (const char* key : {"equal", "1", "o"}) desktop->press(key);
  std::filesystem::path file;
  ASSERT_TRUE(eventually([&] {
    std::error_code missing;
    for (const auto& each : std::filesystem::directory_iterator(rig.folder / "state/pixelloom", missing))
      file = each;
    return file.extension() == ".json" && read_file(file).find("\"output\": 1") != std::string::npos;
  }));
  const auto picture = box("picture");

  open({});
  ASSERT_TRUE(rig.reports("/shown/view", "scalar"));
  EXPECT_EQ(shown()["output"], 1);
  EXPECT_TRUE(comes_near("/axes/0/high", 0.8));
  EXPECT_EQ(box("picture"), picture);
  EXPECT_EQ(desktop->position(), (Point{70, 90}));

  rig.kill();
  std::ofstream(file) << R"({"panels": {"zoom": 1e9}})";
  open({});
  EXPECT_TRUE(rig.reports("/shown/view", "rgb"));
}

TEST_F(Exploring, TheHelpOpensAndEscapeClosesItBeforeItQuits) {
  desktop->press("slash", "Shift_L");
  EXPECT_GT(box("help")[2], 800);
  desktop->press("Escape");
  ASSERT_TRUE(eventually([&] { return !rig.status()["layout"].contains("help"); }));
  desktop->press("Escape");
  EXPECT_EQ(rig.renderer->wait(), 0);
}

TEST_F(Exploring, ASlowNetworkIsDrawnCoarselyFirstAndExactlyInTheEnd) {
  const bool gpu = rig.status()["sharing"];
  const auto slow = mlp(Op::Tanh, gpu ? 2048 : 320, 4);
  TestPublisher trainer(rig);
  publish(trainer, *slow, 1);
  const int width = box("picture")[2];
  ASSERT_TRUE(rig.reports("/shown/width", width));
  desktop->press("equal");
  Json coarse;
  ASSERT_TRUE(eventually([&] { return (coarse = shown())["axes"][0]["high"] < 0.9; }));
  EXPECT_EQ(coarse["refining"], true);
  EXPECT_LT(coarse["width"], width);
  EXPECT_TRUE(rig.reports("/shown/refining", false));
  Scene scene{slow, View::Rgb, size_of("picture")};
  scene.viewport.ranges = {Range{-0.8, 0.8}, Range{-0.8, 0.8}};
  EXPECT_TRUE(eventually([&] { return worst_channel_error(scene, grab("picture"), 40) <= 1; }));
}

TEST_F(Exploring, OnePublisherFeedsSeveralRenderers) {
  Rig other;
  other.start();
  const auto trainer = rig.launch(
      {"loom-publisher", "demo", "loom", "--steps", "5", "--endpoint", rig.endpoint + "," + other.endpoint});
  EXPECT_EQ(trainer->wait(), 0);
  EXPECT_TRUE(rig.reports("/shown/step", 5));
  EXPECT_TRUE(other.reports("/shown/step", 5));
}

}  // namespace
}  // namespace loom::test
