#include "schema/evaluate.hpp"

#include <array>
#include <numeric>
#include <random>

#include "schema/error.hpp"

namespace loom {
namespace {

template <class T>
auto take(std::span<const T>& from, std::size_t count) {
  const auto head = from.first(count);
  from = from.subspan(count);
  return std::make_shared<const std::vector<double>>(head.begin(), head.end());
}

}  // namespace

std::vector<float> jittered(std::vector<float> weights) {
  constexpr float reach = 64 * std::numeric_limits<float>::epsilon();
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same for every check
  std::uniform_real_distribution<float> factor(1 - reach, 1 + reach);
  for (float& weight : weights) weight *= factor(random);
  return weights;
}

Reference::Reference(const Graph& graph, std::span<const float> weights, std::span<const double> more_weights)
    : graph_(&graph), values_(graph.size()) {
  if (const auto given = weights.size() + more_weights.size(); given != graph.weight_count()) {
    fail(Fault::Invalid, "the graph needs {} weights but has {}", graph.weight_count(), given);
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::Weights) {
      values_[id] = weights.empty() ? take(more_weights, node.size()) : take(weights, node.size());
    } else if (!node.varies) {
      values_[id] = compute(node);
    }
  }
}

std::vector<double> Reference::operator()(std::span<const double> input) {
  for (NodeId id = 0; id < graph_->size(); ++id) {
    const Node& node = (*graph_)[id];
    if (node.op == Op::Input) {
      values_[id] = std::make_shared<const std::vector<double>>(input.begin(), input.end());
    } else if (node.varies) {
      values_[id] = compute(node);
    }
  }
  return *values_.back();
}

void Reference::linear(const Node& node, std::span<double> out) const {
  const std::size_t depth = (*graph_)[node.args[0]].width;
  for (std::size_t row = 0; row < node.rows; ++row) {
    const auto x = values(node.args[0]).subspan(row * depth, depth);
    for (std::size_t n = 0; n < node.width; ++n) {
      const double bias = node.args.size() == 3 ? values(node.args[2])[n] : 0;
      out[row * node.width + n] =
          std::transform_reduce(x.begin(), x.end(), &values(node.args[1])[n * depth], bias);
    }
  }
}

void Reference::elementwise(const Node& node, std::span<double> out) const {
  struct Operand {
    const double* values;
    std::size_t row_step;
    std::size_t column_step;
  };
  std::array<Operand, 3> operands{};
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const NodeId id = node.args[i < node.args.size() ? i : 0];
    const Node& arg = (*graph_)[id];
    operands[i] = {values(id).data(), arg.rows == 1 ? 0 : arg.width, arg.width == 1 ? 0U : 1U};
  }
  const auto apply = describe(node.op).apply;
  for (std::size_t row = 0; row < node.rows; ++row) {
    for (std::size_t column = 0; column < node.width; ++column) {
      const auto at = [&](const Operand& x) { return x.values[row * x.row_step + column * x.column_step]; };
      out[row * node.width + column] = apply(at(operands[0]), at(operands[1]), at(operands[2]));
    }
  }
}

Reference::Values Reference::compute(const Node& node) const {
  const bool reshape = node.op == Op::Strided && node.size() == values(node.args[0]).size() &&
                       (node.rows == 1 || node.indices[1] == node.width) &&
                       (node.width == 1 || node.indices[2] == 1);
  if (reshape) return values_[node.args[0]];

  std::vector<double> out(node.size());
  auto next = out.begin();
  switch (node.kind()) {
    case OpKind::input:
    case OpKind::weights: break;
    case OpKind::linear: linear(node, out); break;
    case OpKind::elementwise: elementwise(node, out); break;
    case OpKind::gather:
      for (const auto& [arg, index] : graph_->sources(node)) *next++ = values(arg)[index];
      break;
    case OpKind::strided:
      for (std::size_t row = 0; row < node.rows; ++row) {
        const auto from = values(node.args[0]).subspan(node.indices[0] + row * node.indices[1]);
        for (std::size_t column = 0; column < node.width; ++column) *next++ = from[column * node.indices[2]];
      }
      break;
    case OpKind::reduce: {
      const std::size_t width = (*graph_)[node.args[0]].width;
      const auto fold = [apply = describe(describe(node.op).fold).apply](double a, double b) {
        return apply(a, b, 0);
      };
      for (std::size_t row = 0; row < node.rows; ++row) {
        const auto x = values(node.args[0]).subspan(row * width, width);
        *next++ = std::accumulate(x.begin() + 1, x.end(), x[0], fold);
      }
    }
  }
  return std::make_shared<const std::vector<double>>(std::move(out));
}

}  // namespace loom
