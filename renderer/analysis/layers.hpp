#pragma once

#include "schema/snapshot.hpp"

namespace loom {

/// A matrix product that depends on the input, with what follows it up to its activation.
struct Layer {
  std::string name;
  NodeId linear = 0;
  /// The values of its units.
  NodeId units = 0;
  /// The tanh or sigmoid that bounds them, if one does.
  std::optional<NodeId> squashing = {};
};

/// In evaluation order.
std::vector<Layer> layers_of(const Network& network);

/// The part of a network that ends at a layer. Its outputs are that layer's units.
std::shared_ptr<const Snapshot> up_to(const Snapshot& snapshot, const Layer& layer);

/// Such as "NaN in body.2.weight", for a snapshot whose first_broken is set.
std::string describe_breakage(const Snapshot& snapshot);

}  // namespace loom
