#include "tests/support/networks.hpp"

#include <array>
#include <cmath>
#include <format>
#include <numbers>
#include <numeric>

namespace loom::test {

NodeId Builder::uniform(std::uint32_t rows, std::uint32_t width, float bound, float centre) {
  std::uniform_real_distribution<float> draw(-1, 1);
  for (std::size_t i = 0; i < std::size_t{rows} * width; ++i)
    weights_.push_back(centre + bound * draw(random_));
  return graph.weights(rows, width);
}

NodeId Builder::linear(NodeId x, std::uint32_t width, float gain, float bias_centre) {
  const std::uint32_t depth = graph[x].width;
  const float unit = 1 / std::sqrt(static_cast<float>(depth));
  return apply(Op::Linear, {x, uniform(width, depth, gain * std::numbers::sqrt3_v<float> * unit),
                            uniform(1, width, gain * unit, bias_centre)});
}

NodeId Builder::concat(std::vector<NodeId> parts) {
  std::vector<std::uint32_t> indices;
  for (const NodeId part : parts) indices.resize(indices.size() + graph[part].size());
  std::iota(indices.begin(), indices.end(), 0);
  return graph.gather(std::move(parts), std::move(indices));
}

NodeId Builder::layer_norm(NodeId x) {
  const std::uint32_t width = graph[x].width;
  const auto mean = [&](NodeId of) {
    return apply(Op::Mul, {apply(Op::Sum, {of}), scalar(1 / static_cast<float>(width))});
  };
  const NodeId centred = apply(Op::Sub, {x, mean(x)});
  const NodeId scale =
      apply(Op::Rsqrt, {apply(Op::Add, {mean(apply(Op::Mul, {centred, centred})), scalar(1e-5F)})});
  return apply(Op::Add, {apply(Op::Mul, {apply(Op::Mul, {centred, scale}), uniform(1, width, 0.2F, 1)}),
                         uniform(1, width, 0.2F)});
}

std::shared_ptr<Snapshot> Builder::finish(View view) {
  auto network = std::make_shared<Network>();
  network->graph = graph;
  network->view = view;
  for (std::uint32_t i = 0; i < graph[input_].width; ++i)
    network->inputs.push_back({.name = std::format("x{}", i), .base = 0.25});
  for (std::uint32_t i = 0; i < graph.output().width; ++i) network->outputs.push_back(std::format("y{}", i));
  return std::make_shared<Snapshot>(
      Snapshot{.network = network, .weights = weights_, .sequence = 1, .published = Clock::now()});
}

std::shared_ptr<Snapshot> mlp(Op activation, std::uint32_t width, int depth, unsigned seed) {
  Builder b(2, seed);
  NodeId x = b.apply(activation, {b.linear(b.input(), width, activation == Op::Sin ? 12 : 0.7F)});
  for (int i = 1; i < depth; ++i)
    x = b.apply(activation, {b.linear(x, width, activation == Op::Tanh ? 1 : std::numbers::sqrt2_v<float>)});
  b.colours(x);
  return b.finish();
}

std::shared_ptr<Snapshot> loom_network(unsigned seed) {
  Builder b(2, seed);
  b.apply(Op::Tanh, {b.linear(b.apply(Op::Tanh, {b.linear(b.input(), 16)}), 3)});
  return b.finish(View::Loom);
}

std::shared_ptr<Snapshot> residual(std::uint32_t width, int blocks) {
  Builder b;
  NodeId x = b.apply(Op::Tanh, {b.linear(b.input(), width)});
  for (int i = 0; i < blocks; ++i) {
    x = b.apply(Op::Add, {x, b.linear(b.apply(Op::Relu, {b.linear(b.layer_norm(x), width)}), width, 0.5F)});
  }
  b.colours(x);
  return b.finish();
}

std::shared_ptr<Snapshot> fourier(std::uint32_t features, std::uint32_t width) {
  Builder b;
  const NodeId angles =
      b.apply(Op::Mul, {b.apply(Op::Linear, {b.input(), b.uniform(features / 2, 2, 3)}), b.scalar(6.28F)});
  NodeId x = b.apply(Op::Relu,
                     {b.linear(b.concat({b.apply(Op::Sin, {angles}), b.apply(Op::Cos, {angles})}), width)});
  x = b.apply(Op::Relu, {b.linear(b.concat({b.input(), x}), width)});
  b.apply(Op::Sigmoid, {b.linear(x, 3, 3)});
  return b.finish();
}

std::shared_ptr<Snapshot> policy(std::uint32_t inputs, const std::vector<std::uint32_t>& widths) {
  Builder b(inputs);
  NodeId x = b.input();
  for (const std::uint32_t width : widths) x = b.apply(Op::Relu, {b.linear(x, width, 2)});
  b.colours(x);
  return b.finish();
}

std::shared_ptr<Snapshot> random_network(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](std::size_t count) { return static_cast<std::uint32_t>(random() % count); };
  Builder b(1 + below(4), seed);
  std::vector<NodeId> pool{b.input(), b.linear(b.apply(Op::Sin, {b.linear(b.input(), 40)}), 40)};
  // Each step takes the newest node, so that none is dead.
  for (int step = 0; step < 14; ++step) {
    const NodeId x = pool.back();
    const NodeId other = pool[below(pool.size())];
    const std::uint32_t width = b.graph[x].width;
    const Op joining = std::array{Op::Add, Op::Sub, Op::Mul, Op::Max}[below(4)];
    std::vector<std::uint32_t> picks(1 + below(30));
    for (std::uint32_t& pick : picks) pick = below(width + b.graph[other].width);
    switch (below(7)) {
      case 0: pool.push_back(b.linear(x, 1 + below(40))); break;
      case 1:
        pool.push_back(b.apply(std::array{Op::Tanh, Op::Sin, Op::Relu, Op::Sigmoid}[below(4)], {x}));
        break;
      case 2: pool.push_back(b.apply(joining, {x, b.uniform(1, below(2) == 0 ? 1 : width, 1)})); break;
      case 3: pool.push_back(b.apply(joining, {b.linear(other, below(2) == 0 ? 1 : width), x})); break;
      case 4: pool.push_back(b.graph.gather({x, other}, picks)); break;
      case 5: pool.push_back(b.apply(Op::Tanh, {b.apply(joining, {x, x})})); break;
      default:
        pool.push_back(b.apply(
            Op::Sub, {x, b.apply(Op::Tanh, {b.apply(below(2) == 0 ? Op::Sum : Op::Greatest, {other})})}));
    }
  }
  b.concat({pool.back(), b.linear(pool[1], 2)});
  return b.finish();
}

}  // namespace loom::test
