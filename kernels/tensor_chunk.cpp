#include "kernels/tensor_chunk.hpp"

#include <CL/cl_half.h>

#include <map>

#include "kernels/half.hpp"

namespace loom {

Operand::Operand(const Graph& graph, const Node& product) {
  if (product.op == Op::Input) return;
  const NodeId id = product.args[0];
  std::vector<std::pair<NodeId, std::uint32_t>> sources;
  if (graph[id].op == Op::Gather) {
    sources = graph.sources(graph[id]);
  } else {
    for (std::uint32_t index = 0; index < graph[id].width; ++index) sources.emplace_back(id, index);
  }

  // By number before node, so that the sine and the cosine of the same angles come together.
  std::map<std::pair<std::uint32_t, NodeId>, std::uint32_t> order;
  for (const auto& [from, index] : sources) order.try_emplace({index / 8, from});
  for (auto& [key, place] : order) {
    place = static_cast<std::uint32_t>(fragments.size());
    fragments.emplace_back(key.second, key.first);
  }
  for (const auto& [from, index] : sources) places.push_back(8 * order[{index / 8, from}] + index % 8);
}

/// Padding repeats the last feature.
std::size_t Chunk::feature(std::size_t output) const {
  return std::min<std::size_t>(8 * first_ + output, node_.width - 1);
}

/// All of a plane's, or a product's bias, each split into a high and a low part. See point_part() in
/// cl/fragments.cl for their order.
void Chunk::point_weights(const Reference& constants, std::uint32_t output, float* to) const {
  const auto split = [&](NodeId vector, float& high, float& low) {
    const double value = scale_ * constants.values(vector)[feature(output)];
    high = cl_half_to_float(to_half(static_cast<float>(value)));
    low = static_cast<float>(value - high);
  };
  split(node_.args[2], to[6], to[7]);
  for (std::size_t axis = 0; node_.op == Op::Input && axis < 2; ++axis) {
    split(node_.args[axis], to[axis], to[axis + 4]);
    to[axis + 2] = to[axis];
  }
}

Products::Row Chunk::row(const Operand& operand, std::uint32_t start, std::uint32_t count,
                         bool with_point) const {
  struct Run {
    std::size_t input, place, count;
  };
  std::vector<Run> runs;
  for (std::size_t input = 0; input < operand.places.size(); ++input) {
    const std::uint32_t place = operand.places[input] - 8 * start;
    if (place >= 8 * count) continue;
    Run* last = runs.empty() ? nullptr : &runs.back();
    if (last && last->input + last->count == input && last->place + last->count == place) {
      ++last->count;
    } else {
      runs.push_back({input, place, 1});
    }
  }
  return [*this, runs, count, with_point, depth = operand.places.size()](const Reference& constants,
                                                                         std::uint32_t output, float* to) {
    if (with_point) point_weights(constants, output, to + 8 * count);
    for (const Run& run : runs) {
      const double* from = &constants.values(node_.args[1])[feature(output) * depth + run.input];
      for (std::size_t i = 0; i < run.count; ++i) to[run.place + i] += static_cast<float>(scale_ * from[i]);
    }
  };
}

std::uint32_t Chunk::add_half_biases(WeightLayout& layout) const {
  const std::size_t count = std::size_t{32} * divide_up(fragments_, 4);
  return layout.add<Half>(count, 64, [*this, count](const Reference& constants, Half* to) {
    for (std::size_t n = 0; n < count; ++n) {
      to[n / 32 * 32 + n % 8 / 2 * 8 + n / 8 % 4 * 2 + n % 2] =
          to_half(static_cast<float>(scale_ * constants.values(node_.args[2])[feature(n)]));
    }
  });
}

}  // namespace loom
