#include "publisher/capture/captured.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "schema/error.hpp"
#include "schema/evaluate.hpp"

namespace loom {
namespace {

/// Scaling by 2^112 moves the exponent's bias from 15 to 127. It has no branch, so the loop vectorises.
float from_half(std::uint16_t half) {
  const std::uint32_t magnitude = half & 0x7fffU;
  const float normal = std::bit_cast<float>(magnitude << 13) * 0x1p112F;
  // Not by that product, which a process that flushes subnormals would turn into zero.
  const float small = static_cast<float>(magnitude) * 0x1p-24F;
  const std::uint32_t special = magnitude >= 0x7c00 ? 0x7f800000U : 0;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(magnitude < 0x400 ? small : normal) | special |
                              (half & 0x8000U) << 16);
}

template <class T, class Convert>
void convert(const loom_array& from, float* to, Convert each) {
  const auto* values = static_cast<const T*>(from.data);
  std::transform(values, values + from.count, to, each);
}

template <class T>
void convert(const loom_array& from, float* to) {
  convert<T>(from, to, [](T value) { return static_cast<float>(value); });
}

void copy_as_floats(const loom_array& from, float* to) {
  switch (from.type) {
    case LOOM_FLOAT32: std::memcpy(to, from.data, from.count * sizeof(float)); return;
    case LOOM_FLOAT64: return convert<double>(from, to);
    case LOOM_FLOAT16:
      return convert<std::uint16_t>(from, to, [](std::uint16_t bits) { return from_half(bits); });
    case LOOM_BFLOAT16:
      return convert<std::uint16_t>(from, to,
                                    [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16); });
    case LOOM_BOOL:
    case LOOM_UINT8: return convert<std::uint8_t>(from, to);
    case LOOM_INT8: return convert<std::int8_t>(from, to);
    case LOOM_INT16: return convert<std::int16_t>(from, to);
    case LOOM_INT32: return convert<std::int32_t>(from, to);
    case LOOM_INT64: return convert<std::int64_t>(from, to);
  }
  fail(Fault::Invalid, "array type {} is unknown", static_cast<int>(from.type));
}

std::vector<double> evaluate(const Graph& graph, std::span<const float> weights,
                             std::span<const double> points) {
  Reference reference(graph, weights);
  const std::size_t inputs = points.size() / LOOM_CHECK_ROWS;
  std::vector<double> outputs;
  for (std::size_t row = 0; row < LOOM_CHECK_ROWS; ++row)
    std::ranges::copy(reference(points.subspan(row * inputs, inputs)), std::back_inserter(outputs));
  return outputs;
}

}  // namespace

void Captured::copy_weights(std::span<const loom_array> arrays, std::vector<float>& weights) const {
  if (arrays.size() != leaves.size())
    fail(Fault::Invalid, "the network has {} leaves but {} arrays were given", leaves.size(), arrays.size());
  weights.resize(weight_count);
  float* to = weights.data();
  const float* constant = constants.data();
  auto array = arrays.begin();
  for (const Run& run : runs) {
    if (!run.from_leaf) {
      std::copy_n(std::exchange(constant, constant + run.count), run.count, to);
    } else if (array->count != run.count || array->data == nullptr) {
      fail(Fault::Invalid, "array {} must hold {} values", array - arrays.begin(), run.count);
    } else {
      copy_as_floats(*array++, to);
    }
    to += run.count;
  }
}

void Captured::check(std::span<const loom_array> arrays, std::span<const double> points,
                     std::span<const double> outputs) const {
  constexpr std::string_view causes =
      "it may depend on the batch size, or read tensor data outside PyTorch's ops";
  std::vector<float> weights;
  copy_weights(arrays, weights);
  const std::vector<double> got = evaluate(network->graph, weights, points);
  if (got.size() != outputs.size())
    fail(Fault::Unsupported, "the model's number of outputs changes between calls; {}", causes);

  const std::size_t width = network->outputs.size();
  std::vector<double> shaken;
  for (std::size_t column = 0; column < width; ++column) {
    double size = 0;
    for (std::size_t i = column; i < got.size(); i += width)
      size = std::isfinite(got[i]) ? std::max(size, std::abs(got[i])) : size;
    for (std::size_t i = column; i < got.size(); i += width) {
      const double error = std::abs(got[i] - outputs[i]);
      if (error <= 1e-6 * size || (!std::isfinite(got[i]) && !std::isfinite(outputs[i]))) continue;
      // The graph's weights are float32, which a sensitive network notices.
      if (shaken.empty()) shaken = evaluate(network->graph, jittered(weights), points);
      double noise = 0;
      for (std::size_t k = column; k < got.size(); k += width)
        noise = std::max(noise, std::abs(shaken[k] - got[k]));
      if (error <= noise) continue;
      fail(Fault::Unsupported,
           "the captured graph gives {:.6g} for output {} where the model gives {:.6g}; {}", got[i], column,
           outputs[i], causes);
    }
  }
}

loom_change Captured::compare(const Captured& earlier) const {
  if (runs != earlier.runs || network->graph != earlier.network->graph) return LOOM_NEW_GRAPH;
  const auto bits = [](float value) { return std::bit_cast<std::uint32_t>(value); };
  return std::ranges::equal(constants, earlier.constants, {}, bits, bits) ? LOOM_SAME : LOOM_NEW_CONSTANTS;
}

}  // namespace loom
