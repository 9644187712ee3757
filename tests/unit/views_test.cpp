// Each view's pixels against the reference evaluator, on the default device.
#include <gmock/gmock.h>

#include "renderer/analysis/layers.hpp"
#include "renderer/views/points_overlay.hpp"
#include "renderer/views/studio.hpp"
#include "renderer/views/surface.hpp"
#include "tests/support/feeder.hpp"

namespace loom::test {
namespace {

constexpr Size size{83, 45};
constexpr std::uint32_t magenta = 0xffff00ff;

int distance(std::uint32_t a, std::uint32_t b) {
  int worst = 0;
  for (const int shift : {0, 8, 16, 24})
    worst =
        std::max(worst, std::abs(static_cast<int>(a >> shift & 255) - static_cast<int>(b >> shift & 255)));
  return worst;
}

std::uint32_t coloured(Palette palette, Range range, double value) {
  return palette_colours(palette)[std::lround(255 * std::clamp(range.share_of(value), 0.0, 1.0))];
}

class Views : public testing::Test {
 protected:
  void paint(const Scene& scene) {
    painting = painter.paint(scene).value_or(Painting{});
    pixels = painter.compute().read<std::uint32_t>(*painting.data, scene.size.pixels());
  }

  /// `expected` takes a pixel's centre, as shares of the width and of the height from the bottom.
  int worst(const std::function<std::uint32_t(double, double)>& expected, Tiles tiles = Tiles::whole(size),
            std::uint32_t tile = 0) {
    const std::size_t left = tiles.left + tile % tiles.columns * (tiles.tile.width + tiles.gap);
    const std::size_t top = tiles.top + tile / tiles.columns * (tiles.tile.height + tiles.gap);
    int result = 0;
    for (std::uint32_t row = 0; row < tiles.tile.height; ++row) {
      for (std::uint32_t column = 0; column < tiles.tile.width; ++column) {
        result = std::max(result, distance(pixels[(top + row) * tiles.picture_width + left + column],
                                           expected((column + 0.5) / tiles.tile.width,
                                                    1 - (row + 0.5) / tiles.tile.height)));
      }
    }
    return result;
  }

  /// The outputs over the unit square, as shares of the default ranges.
  static auto function_of(const std::shared_ptr<const Snapshot>& snapshot) {
    return [snapshot, network = std::make_shared<Reference>(snapshot->network->graph, snapshot->weights)](
               double x, double y) { return (*network)(std::array{2 * x - 1, 2 * y - 1}); };
  }

  /// One step of a palette moves a channel by up to this much.
  static constexpr int one_step = 4;
  Studio studio{Compute(list_devices().front()), {}};
  Painter painter = studio.painter();
  Painting painting;
  std::vector<std::uint32_t> pixels;
  std::shared_ptr<Snapshot> network = mlp(Op::Tanh, 12, 2);
};

TEST_F(Views, ScalarShowsAnyOutputOnAnyAxesOverAnyRangesWithTheRestAtTheirValues) {
  const auto wide = policy(5, {9});
  Reference reference(wide->network->graph, wide->weights);
  Scene scene{wide, View::Scalar, size};
  scene.viewport = {.axes = {3, 0}, .ranges = {Range{4, -2}, Range{0.5, 1.5}}, .values = {{1, -0.75}}};
  scene.style.output = 2;
  for (const Palette palette : {Palette::viridis, Palette::magma, Palette::blue_red}) {
    scene.style.palette = palette;
    paint(scene);
    Range data = no_values;
    EXPECT_LE(worst([&](double x, double y) {
                const double value = reference(std::array{0.5 + y, -0.75, 0.25, 4 - 6 * x, 0.25})[2];
                data = data.with({value, value});
                return coloured(palette, painting.range, value);
              }),
              one_step);
    EXPECT_LE(painting.range.low, data.low);
    EXPECT_GE(painting.range.high, data.high);
    EXPECT_EQ(painting.range.low == -painting.range.high, diverges(palette));
  }
}

TEST_F(Views, ContoursLieOnTheLevelsOfAFixedRange) {
  Builder b;
  b.graph.gather({b.input()}, {0});
  Scene scene{b.finish(), View::Scalar, {205, 3}};
  scene.viewport.ranges[0] = {-1.025, 1.025};  // So that pixels lie on the hundredths.
  scene.style.range = {-0.7, 0.7};
  paint(scene);
  const std::vector<std::uint32_t> plain = pixels;
  EXPECT_EQ(plain[0], palette_colours(Palette::viridis)[0]);
  scene.style.contours = true;
  paint(scene);
  for (std::size_t column = 0; column < 200; ++column)
    EXPECT_EQ(distance(pixels[column], plain[column]) > 20, column % 10 == 2) << column;
}

std::uint32_t class_shade(std::span<const double> chances) {
  const auto best = std::ranges::max_element(chances);
  const double even = 1.0 / static_cast<double>(chances.size());
  const double strength = std::lerp(class_strengths[0], class_strengths[1], (*best - even) / (1 - even));
  std::uint32_t colour = 0xff000000;
  for (const int shift : {0, 8, 16})
    colour |= std::lround(std::lerp(canvas_colour >> shift & 255,
                                    class_colour(best - chances.begin()) >> shift & 255, strength))
              << shift;
  return colour;
}

TEST_F(Views, ClassesAreTheSameFromLogitsProbabilitiesAndTheirLogarithms) {
  std::shared_ptr<Snapshot> logits;
  for (int form = 0; form < 3; ++form) {
    Builder b;
    const NodeId scores = b.linear(b.input(), 12, 3);
    if (form > 0) {
      const NodeId weights = b.apply(Op::Exp, {scores});
      const NodeId sum = b.apply(Op::Sum, {weights});
      form == 1 ? b.apply(Op::Div, {weights, sum}) : b.apply(Op::Sub, {scores, b.apply(Op::Log, {sum})});
    }
    if (form == 0) logits = b.finish();
    paint({b.finish(), View::Classes, size});
    EXPECT_LE(worst([&, f = function_of(logits)](double x, double y) {
                std::vector<double> chances = f(x, y);
                double sum = 0;
                for (double& chance : chances) sum += chance = std::exp(chance);
                for (double& chance : chances) chance /= sum;
                return class_shade(chances);
              }),
              1)
        << form;
  }
}

TEST_F(Views, OneOutputIsAClassAgainstTheRestAndManyAreDoneInBands) {
  Builder one;
  one.apply(Op::Sigmoid, {one.linear(one.input(), 1, 4)});
  paint({one.finish(), View::Classes, size});
  EXPECT_LE(worst([f = function_of(one.finish())](double x, double y) {
              return class_shade(std::array{1 - f(x, y)[0], f(x, y)[0]});
            }),
            1);

  Builder many;
  many.apply(Op::Sigmoid, {many.linear(many.input(), 200)});
  constexpr Size large{400, 301};  // 96 MB of outputs.
  paint({many.finish(), View::Classes, large});
  const auto f = function_of(many.finish());
  for (const std::uint32_t row : {0, 208, 209, 300})
    EXPECT_LE(distance(pixels[row * large.width + 77],
                       class_shade(f(77.5 / large.width, 1 - (row + 0.5) / large.height))),
              1)
        << row;
}

TEST_F(Views, CurvesPassThroughTheirValues) {
  Builder b(1);
  b.linear(b.apply(Op::Tanh, {b.linear(b.input(), 6)}), 2);
  const auto snapshot = b.finish();
  constexpr Size plot{300, 200};
  paint({snapshot, View::Curve, plot});
  Reference reference(snapshot->network->graph, snapshot->weights);
  for (std::uint32_t column = 0; column < plot.width; ++column) {
    std::vector<double> rows = reference(std::array{(2 * column + 1.0) / plot.width - 1});
    for (double& row : rows) row = (1 - painting.range.share_of(row)) * plot.height;
    for (std::uint32_t row = 0; row < plot.height; ++row) {
      const std::array away{std::abs(row + 0.5 - rows[0]), std::abs(row + 0.5 - rows[1])};
      const auto [nearest, furthest] = std::ranges::minmax(away);
      if (nearest > 4 || (nearest < 0.49 && furthest > 4)) {
        ASSERT_EQ(pixels[row * plot.width + column],
                  nearest > 4 ? canvas_colour : class_colour(away[0] < away[1] ? 0 : 1));
      }
    }
  }
}

TEST_F(Views, SurfaceVerticesHaveTheOutputsHeightAndAreLitFromOneSide) {
  constexpr std::uint32_t side = 21;
  Scene scene{network, View::Surface, {side, side}};
  scene.style.output = 1;
  paint(scene);
  const auto vertices = painter.compute().read<Vertex>(painter.vertices(painting), scene.size.pixels());
  const auto f = function_of(network);
  EXPECT_THAT(vertices[0].place,
              testing::ElementsAre(testing::FloatEq(-20.0F / 21), testing::FloatEq(20.0F / 21), testing::_));
  for (const auto& [place, colour] : vertices)
    EXPECT_NEAR(painting.range.at(place[2]), f((place[0] + 1) / 2, (place[1] + 1) / 2)[1], 1e-5);

  // A valley, whose sides have the same heights.
  Builder b;
  b.apply(Op::Abs, {b.graph.gather({b.input()}, {0})});
  paint({b.finish(), View::Surface, {side, side}});
  const auto valley = painter.compute().read<Vertex>(painter.vertices(painting), scene.size.pixels());
  EXPECT_GT(valley[side + 18].colour >> 8 & 255, (valley[side + 2].colour >> 8 & 255) + 30);
}

TEST_F(Views, NeuronsShowEveryUnitOfALayerAndOneEnlarged) {
  Reference reference(network->network->graph, network->weights);
  const NodeId units = layers_of(*network->network).at(1).units;
  const auto expected = [&](std::uint32_t unit, Range range) {
    return [&, unit, range](double x, double y) {
      reference(std::array{2 * x - 1, 2 * y - 1});
      return coloured(Palette::ice_fire, range, reference.values(units)[unit]);
    };
  };
  Scene scene{network, View::Neurons, size};
  scene.style = {.range = Range{-1, 1}, .layer = 1};
  paint(scene);
  for (std::uint32_t unit = 0; unit < 12; ++unit)
    EXPECT_LE(worst(expected(unit, {-1, 1}), unit_tiles(scene, 12), unit), one_step) << unit;
  scene.style = {.layer = 1, .unit = 7};
  paint(scene);
  EXPECT_LE(worst(expected(7, painting.range)), one_step);
}

/// A plane, which interpolation leaves exact between the outermost cells' centres.
double slope(double x, double y, std::size_t channel) {
  return 0.2 + 0.5 * x * static_cast<double>(channel) / 2 + 0.25 * y;
}

std::shared_ptr<Array> sloping_target(std::uint32_t channels) {
  auto target = std::make_shared<Array>(1, 0, 8, 10, channels);
  for (int cell = 0; cell < 80; ++cell) {
    const auto [row, column] = std::div(cell, 10);
    for (std::size_t channel = 0; channel < channels; ++channel)
      target->values.push_back(static_cast<float>(slope((column + 0.5) / 10, 1 - (row + 0.5) / 8, channel)));
  }
  return target;
}

TEST_F(Views, TargetAndErrorInterpolateTheReferenceAndLeaveTheOutsideEmpty) {
  Scene scene{network, View::Target, size};
  scene.target = sloping_target(2);
  scene.style.output = 1;
  scene.viewport.ranges = {Range{-0.5, 1.5}, Range{0.8, -0.8}};
  const auto f = function_of(network);
  for (const View view : {View::Target, View::Error}) {
    scene.view = view;
    paint(scene);
    EXPECT_LE(worst([&](double across, double up) {
                const double x = 0.25 + across;
                const double y = 0.9 - 0.8 * up;
                const double target = slope(std::min(x, 0.95), y, 1);
                return x > 1 ? canvas_colour
                             : coloured(scene.palette(), painting.range,
                                        view == View::Target ? target : f(x, y)[1] - target);
              }),
              one_step)
        << view_name(view);
  }
}

TEST_F(Views, AColourTargetIsShownInColour) {
  Scene scene{network, View::Target, {10, 8}};
  scene.target = sloping_target(3);
  paint(scene);
  for (std::size_t i = 0; i < scene.target->values.size(); ++i)
    EXPECT_NEAR(pixels[i / 3] >> 8 * (i % 3) & 255, 255 * scene.target->values[i], 0.51);
}

TEST_F(Views, ChangeIsTheDifferenceFromThePinnedStepEvenOfAnotherShape) {
  Scene scene{network, View::Change, size};
  for (const auto& pinned : {mlp(Op::Tanh, 12, 2, 5), mlp(Op::Tanh, 12, 2, 6), mlp(Op::Relu, 5, 1)}) {
    scene.pinned = pinned;
    paint(scene);
    EXPECT_LE(worst([&, now = function_of(network), then = function_of(pinned)](double x, double y) {
                return coloured(Palette::ice_fire, painting.range, now(x, y)[0] - then(x, y)[0]);
              }),
              one_step);
  }
}

TEST_F(Views, EveryViewMarksNanAndInfinity) {
  for (const float bad : {NAN, INFINITY}) {
    Scene scene{std::make_shared<Snapshot>(shifted(*network, bad)), View::Auto, size};
    scene.style = {.output = 2, .layer = 2};
    scene.pinned = network;
    scene.target = sloping_target(3);
    for (const View view : {View::Rgb, View::Scalar, View::Loom, View::Classes, View::Curve, View::Neurons,
                            View::Error, View::Change}) {
      scene.view = view;
      paint(scene);
      EXPECT_GT(std::ranges::count(pixels, magenta), size.pixels() / 20) << view_name(view) << " " << bad;
    }
    scene.view = View::Surface;
    scene.size = {32, 32};
    paint(scene);
    EXPECT_EQ(std::ranges::count(painter.compute().read<Vertex>(painter.vertices(painting), 1024), magenta,
                                 &Vertex::colour),
              512);
  }
}

TEST(Points, LandOnTheirPixelsInTheColoursOfTheirLabels) {
  const auto points = std::make_shared<const Array>(
      1, 0, 4, 4, 1, std::vector<float>{9, 10.5, 20.5, 0, 9, 70.5, 30.5, 2, 9, 500, 5, 2, 9, 40.5, 5.5, NAN});
  const PointsPicture picture = draw_points({.points = points,
                                             .size = {100, 50},
                                             .columns = {1, 2},
                                             .ranges = {{{0, 100}, {50, 0}}},
                                             .label_range = {}});
  EXPECT_EQ(picture.pixels[20 * 100 + 10], class_colour(0));
  EXPECT_EQ(picture.pixels[30 * 100 + 70], class_colour(2));
  EXPECT_EQ(picture.pixels[5 * 100 + 40], target_colour);
  EXPECT_LT(std::ranges::count_if(picture.pixels, [](std::uint32_t pixel) { return pixel != 0; }), 3 * 81);
}

TEST(SteadyRange, HoldsWhileTheDataWobbleAndFollowsWhenTheyLeave) {
  const Range first = steady_range({0.13, 0.87}, {}, false);
  EXPECT_NEAR(first.low, 0.1, 1e-12);
  EXPECT_NEAR(first.high, 0.9, 1e-12);
  EXPECT_EQ(steady_range({0.3, 0.8}, first, false), first);
  EXPECT_GT(steady_range({0.3, 0.95}, first, false).high, 0.95 - 1e-12);
  EXPECT_LT(steady_range({0.4, 0.5}, first, false).span(), 0.11);
  EXPECT_EQ(steady_range(no_values, first, false), first);
  EXPECT_GT(steady_range({3, 3}, {}, false).span(), 0);
}

}  // namespace
}  // namespace loom::test
