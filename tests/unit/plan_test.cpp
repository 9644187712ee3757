#include <CL/cl_half.h>
#include <gmock/gmock.h>

#include "kernels/half.hpp"
#include "kernels/kernel.hpp"
#include "tests/support/networks.hpp"

namespace loom::test {
namespace {

std::vector<Op> ops_per_pixel(const Graph& graph) {
  const Plan plan(graph);
  std::vector<Op> ops;
  for (const Node& node : plan.graph().nodes()) {
    if (node.varies) ops.push_back(node.op);
  }
  return ops;
}

TEST(Plan, FoldsScalersFrequenciesAndTheFirstLayer) {
  Builder b(200);
  NodeId x = b.apply(Op::Div, {b.apply(Op::Sub, {b.input(), b.uniform(1, 200, 1)}), b.uniform(1, 200, 1, 2)});
  for (int layer = 0; layer < 2; ++layer)
    x = b.apply(Op::Sin, {b.apply(Op::Mul, {b.scalar(30), b.linear(x, 8)})});
  EXPECT_THAT(ops_per_pixel(b.graph), testing::ElementsAre(Op::Input, Op::Sin, Op::Linear, Op::Sin));
}

TEST(Plan, LeavesALayerThatSomethingElseReads) {
  Builder b;
  const NodeId layer = b.linear(b.apply(Op::Relu, {b.input()}), 4);
  b.apply(Op::Max, {layer, b.apply(Op::Mul, {layer, b.scalar(0.1F)})});
  EXPECT_THAT(ops_per_pixel(b.graph),
              testing::ElementsAre(Op::Input, Op::Relu, Op::Linear, Op::Mul, Op::Max));
}

TEST(Generators, WeightsAndRangesNeverChangeTheSource) {
  for (const Backend backend : {Backend::wgmma, Backend::mma, Backend::cpu, Backend::portable}) {
    const auto text = [&](unsigned seed) {
      return generate(Plan(mlp(Op::Sin, 64, 3, seed)->network->graph), backend, {})
          .value_or(KernelSource{})
          .text;
    };
    EXPECT_THAT(text(1), testing::HasSubstr("loom_sin"));
    EXPECT_EQ(text(1), text(2));
  }
}

TEST(Generators, TensorCoresTakeResidualsNormsAndEncodings) {
  for (const auto& snapshot : {residual(128, 3), fourier(512, 256), policy(1024, {400, 300}),
                               mlp(Op::Sin, 256, 8), residual(512, 2), mlp(Op::Relu, 768, 3)}) {
    const Plan plan(snapshot->network->graph);
    EXPECT_TRUE(generate(plan, Backend::wgmma, {}));
    EXPECT_TRUE(generate(plan, Backend::mma, {}));
  }
  EXPECT_FALSE(generate(Plan(mlp(Op::Relu, 2048, 2)->network->graph), Backend::mma, {}));
}

TEST(Generators, TinyNetworksUseNoTensorCores) {
  const Plan plan(loom_network()->network->graph);
  EXPECT_FALSE(generate(plan, Backend::wgmma, {}));
  const std::string text = generate(plan, Backend::mma, {}).value_or(KernelSource{}).text;
  EXPECT_THAT(text, testing::HasSubstr("#define FAST_MATH 1"));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("mma.sync")));
}

TEST(Half, RoundsAsKhronosDoes) {
  // Every half and every tie between two, with the floats on each side of them.
  for (std::uint64_t bits = 0; bits <= UINT32_MAX; bits += 0x1000) {
    for (const std::uint64_t near : {bits - 1, bits, bits + 1}) {
      const auto x = std::bit_cast<float>(static_cast<std::uint32_t>(near));
      if (std::isnan(x)) {
        ASSERT_TRUE(std::isnan(cl_half_to_float(to_half(x))));
      } else {
        ASSERT_EQ(to_half(x), cl_half_from_float(x, CL_HALF_RTE)) << x;
      }
    }
  }
}

}  // namespace
}  // namespace loom::test
