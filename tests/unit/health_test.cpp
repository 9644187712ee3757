#include "renderer/analysis/health.hpp"

#include <gmock/gmock.h>

#include "renderer/analysis/layers.hpp"
#include "renderer/analysis/outputs.hpp"
#include "tests/support/feeder.hpp"

namespace loom::test {
namespace {

/// Two inputs, four units whose biases are 0, 0, -50 and 50, and one output.
std::shared_ptr<Snapshot> four_units(const std::function<NodeId(Builder&, NodeId)>& activation) {
  Builder b;
  b.linear(activation(b, b.linear(b.input(), 4)), 1);
  auto snapshot = b.finish();
  std::ranges::copy(std::array<float, 12>{1, 0, 0, 1, 1, 1, 2, -1, 0, 0, -50, 50}, snapshot->weights.begin());
  return snapshot;
}

std::shared_ptr<Snapshot> four_units(Op op) {
  return four_units([op](Builder& b, NodeId x) { return b.apply(op, {x}); });
}

TEST(Health, CountsDeadAndSaturatedUnits) {
  const auto shares = [](const std::shared_ptr<Snapshot>& snapshot) {
    const LayerHealth layer = examine({snapshot}, nullptr).layers.at(0);
    return std::pair(layer.dead, layer.saturated);
  };
  EXPECT_EQ(shares(four_units(Op::Relu)), std::pair(0.25, 0.0));
  EXPECT_EQ(shares(four_units(Op::Tanh)), std::pair(0.0, 0.5));
  EXPECT_EQ(shares(four_units(Op::Sigmoid)), std::pair(0.0, 0.5));
  EXPECT_EQ(shares(four_units(Op::Sin)), std::pair(0.0, 0.0));
  const auto silu = [](Builder& b, NodeId x) { return b.apply(Op::Mul, {x, b.apply(Op::Sigmoid, {x})}); };
  EXPECT_EQ(shares(four_units(silu)), std::pair(0.25, 0.0));
  const auto relu6 = [](Builder& b, NodeId x) {
    return b.apply(Op::Min, {b.apply(Op::Relu, {x}), b.scalar(6)});
  };
  EXPECT_EQ(shares(four_units(relu6)), std::pair(0.25, 0.25));
}

TEST(Health, TrainingPointsDecideWhereUnitsAreCounted) {
  const auto points =
      std::make_shared<const Array>(1, 0, 2, 3, 1, std::vector<float>{-1, 0.5, 0, -0.5, 0.7F, 1});
  EXPECT_EQ(examine({four_units(Op::Relu), nullptr, points}, nullptr).layers.at(0).dead, 0.5);
}

TEST(Health, DescribesEachMatrixAndItsUpdate) {
  const auto earlier = four_units(Op::Relu);
  const auto now = std::make_shared<Snapshot>(*earlier);
  earlier->step = 30;
  now->step = 37;
  earlier->weights[0] -= 3;
  earlier->weights[7] += 4;
  const Health health = examine({now}, earlier.get());
  const LayerHealth& layer = health.layers.at(0);
  EXPECT_EQ(health.steps, 7);
  EXPECT_DOUBLE_EQ(layer.norm, 3);
  EXPECT_EQ(layer.update, 5);
  EXPECT_EQ(health.layers.at(1).update, 0);
  EXPECT_EQ(layer.reach, 2);
  EXPECT_THAT(
      (std::array{layer.histogram[10], layer.histogram[20], layer.histogram[30], layer.histogram[40]}),
      testing::ElementsAre(1, 2, 4, 1));
}

TEST(Health, NamesWhereTheWeightsBroke) {
  Snapshot snapshot = *four_units(Op::Relu);
  snapshot.weights[13] = INFINITY;
  snapshot.first_broken = 13;
  EXPECT_EQ(describe_breakage(snapshot), "Infinity in layer 1");
  const Health health = examine({std::make_shared<Snapshot>(snapshot)}, nullptr);
  EXPECT_TRUE(std::isnan(health.layers.at(1).norm));
  EXPECT_EQ(health.layers.at(0).broken, 0);
  EXPECT_EQ(health.layers.at(1).broken, 1);

  auto named = std::make_shared<Network>(*snapshot.network);
  named->weight_names = {"body.0.weight", "body.0.bias", "head.weight", "head.bias"};
  snapshot.network = named;
  snapshot.weights[9] = NAN;
  snapshot.first_broken = 9;
  EXPECT_EQ(describe_breakage(snapshot), "NaN in body.0.bias");
  EXPECT_EQ(layers_of(*named).at(0).name, "body.0");
}

TEST(Layers, EndAtTheActivationAndBeforeAResidualOrTheNextNorm) {
  const auto snapshot = residual(6, 1);
  std::vector<Op> ends;
  for (const Layer& layer : layers_of(*snapshot->network))
    ends.push_back(snapshot->network->graph[layer.units].op);
  EXPECT_THAT(ends, testing::ElementsAre(Op::Tanh, Op::Relu, Op::Linear, Op::Linear));
}

TEST(Outputs, SuggestAView) {
  const auto ending_in = [](std::uint32_t inputs, std::uint32_t outputs, bool softmax = false) {
    Builder b(inputs);
    const NodeId logits = b.linear(b.input(), outputs);
    if (softmax) {
      const NodeId weights = b.apply(Op::Exp, {logits});
      b.apply(Op::Div, {weights, b.apply(Op::Sum, {weights})});
    }
    return b.finish();
  };
  EXPECT_EQ(resolve_view(View::Auto, {ending_in(1, 3)}), View::Curve);
  EXPECT_EQ(resolve_view(View::Auto, {ending_in(2, 3)}), View::Rgb);
  EXPECT_EQ(resolve_view(View::Auto, {ending_in(2, 3, true)}), View::Classes);
  EXPECT_EQ(resolve_view(View::Error, {ending_in(5, 2)}), View::Scalar) << "there is no target";
  const auto labelled = [](float last) {
    return std::make_shared<const Array>(1, 0, 3, 3, 1, std::vector<float>{0, 0, 0, 0, 0, 1, 0, 0, last});
  };
  EXPECT_EQ(resolve_view(View::Auto, {ending_in(2, 3), nullptr, labelled(2)}), View::Classes);
  EXPECT_EQ(resolve_view(View::Auto, {ending_in(2, 1), nullptr, labelled(0.5)}), View::Scalar);

  const auto flow = ending_in(2, 3);
  auto named = std::make_shared<Network>(*flow->network);
  named->outputs = {"u", "v", "pressure"};
  flow->network = named;
  EXPECT_EQ(resolve_view(View::Auto, {flow}), View::Scalar);
}

}  // namespace
}  // namespace loom::test
