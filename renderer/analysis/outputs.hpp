// What a network's outputs and a run's labels stand for, and so which views suit them.
#pragma once

#include "renderer/history/past.hpp"

namespace loom {

enum class OutputKind : std::uint8_t {
  values,             ///< Taken for logits, where they must stand for classes.
  chances,            ///< Each from its own sigmoid.
  probabilities,      ///< They sum to one.
  log_probabilities,  ///< Their exponentials do.
};

/// Told from the graph, so that it does not change with the weights.
OutputKind output_kind(const Graph& graph);

/// The distinct labels of the points, in order, if they are a few whole numbers. Otherwise none.
std::vector<float> class_labels(const Array& points, std::size_t row_step = 1);

/// Whether the array is of the network's shape.
bool has_points(const Moment& moment);
bool has_target(const Moment& moment);

/// Why the view cannot show the moment, or nothing.
std::string view_mismatch(View view, const Moment& moment);
/// `wanted` if it fits, else the publisher's choice, else what suits the outputs.
View resolve_view(View wanted, const Moment& moment);

}  // namespace loom
