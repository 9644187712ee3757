#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "schema/graph.hpp"

namespace loom {

using wire::View;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// An input runs from `low` at the left or bottom to `high`, or sits at `base` when it is not an axis.
struct InputRange {
  std::string name;
  double low = -1;
  double high = 1;
  double base = 0;
  bool operator==(const InputRange&) const = default;
};

/// A function and how to show it: all of a snapshot that seldom changes.
struct Network {
  Graph graph;
  std::vector<InputRange> inputs;
  std::vector<std::string> outputs;
  View view = View::Auto;
  bool ranges_assumed = false;
  /// As the model calls each Weights node, such as "body.2.weight". Any of them, or the list, may be empty.
  std::vector<std::string> weight_names = {};
  bool operator==(const Network&) const = default;
};

struct NamedScalar {
  std::string name;
  double value = 0;
};

struct Snapshot {
  std::shared_ptr<const Network> network;
  std::vector<float> weights;
  std::int64_t step = 0;
  std::vector<NamedScalar> scalars = {};
  std::string doubt = {};
  /// Which run published it, and as which of its publishes.
  std::uint64_t run = 0;
  std::uint64_t sequence = 0;
  Clock::time_point published = {};
  /// See Snapshot in pixelloom.fbs.
  std::optional<std::uint32_t> first_broken = {};
  bool landmark = false;
};

/// Each of these throws an Error that names what is wrong.
void validate_name(std::string_view name, std::string_view what);
void validate(std::span<const InputRange> inputs);
void validate(const Network& network);
void validate(const Snapshot& snapshot);

/// The first line of `text`, cut to fit a message.
std::string one_line(std::string_view text);

/// "auto", "rgb" and so on.
std::string view_name(View view);
View parse_view(std::string_view name);
/// Why the view cannot show the network, or nothing.
std::string view_mismatch(View view, const Network& network);

}  // namespace loom
