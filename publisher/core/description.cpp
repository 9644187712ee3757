#include "publisher/core/description.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "schema/error.hpp"
#include "schema/limits.hpp"

namespace loom {
namespace {

/// The extremes and the median of a column's finite values.
InputRange summarise(const loom_options& options, std::size_t column) {
  std::vector<double> values;
  for (std::size_t row = 0; row < options.sample_rows; ++row) {
    const double value = options.sample[row * options.input_count + column];
    if (std::isfinite(value)) values.push_back(value);
  }
  if (values.empty()) fail(Fault::Invalid, "column {} of the sample has no finite value", column);
  const auto [low, high] = std::ranges::minmax(values);
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::ranges::nth_element(values, middle);
  const double below = values.size() % 2 == 1 ? *middle : *std::max_element(values.begin(), middle);
  const double margin =
      low < high ? 0 : std::max(1.0, std::abs(low) / 100);  // A constant column still needs a range.
  return {{}, low - margin, high + margin, std::midpoint(below, *middle)};
}

}  // namespace

Network describe_network(const loom_options& options) {
  if (options.input_count > limits::width) {
    fail(Fault::TooLarge, "the network has {} inputs; the limit is {}", options.input_count, limits::width);
  }
  Network network;
  for (std::size_t i = 0; i < options.input_count; ++i) {
    const loom_input given =
        options.inputs != nullptr ? options.inputs[i] : loom_input{nullptr, NAN, NAN, NAN};
    const bool sampled = options.sample != nullptr;
    InputRange input = sampled ? summarise(options, i) : InputRange{};
    input.name = given.name != nullptr ? given.name : std::format("x{}", i);
    if (std::isnan(given.low) && std::isnan(given.high)) {
      network.ranges_assumed = network.ranges_assumed || !sampled;
    } else {
      input.low = given.low;
      input.high = given.high;
    }
    if (!sampled) input.base = std::midpoint(input.low, input.high);
    if (!std::isnan(given.base)) input.base = given.base;
    network.inputs.push_back(std::move(input));
  }
  validate(network.inputs);
  for (const char* name : std::span(options.outputs, options.output_count))
    network.outputs.emplace_back(name != nullptr ? name : "");
  if (options.view != nullptr && *options.view != 0) network.view = parse_view(options.view);
  return network;
}

void fill_probe(std::span<const InputRange> inputs, std::span<double> points) {
  std::minstd_rand random(points.size());
  random.discard(4);  // The first few follow a small seed closely.
  std::uniform_real_distribution<double> share;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const InputRange& input = inputs[i % inputs.size()];
    points[i] = std::lerp(input.low, input.high, share(random));
  }
}

}  // namespace loom
