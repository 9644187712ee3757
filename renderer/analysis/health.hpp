#pragma once

#include <array>

#include "renderer/history/past.hpp"

namespace loom {

/// The first four parts describe the layer's matrix, after any weight norm.
struct LayerHealth {
  std::string name;
  std::uint32_t inputs = 0;
  std::uint32_t units = 0;
  /// Counts of the finite weights, from -reach to reach.
  std::array<float, 41> histogram{};
  double reach = 0;
  /// Frobenius. NaN if any weight is not finite.
  double norm = 0;
  /// The norm of the difference from the earlier snapshot.
  std::optional<double> update = {};
  /// Shares of the units. A dead one is zero at every sample. A saturated one is within 1% of a bound of its
  /// tanh or sigmoid at nine samples in ten, or else is the same at all of them.
  double dead = 0;
  double saturated = 0;
  /// Not finite at some sample. These count as neither of the above.
  double broken = 0;
};

struct Health {
  std::int64_t step = 0;
  /// The steps that the updates span.
  std::int64_t steps = 0;
  std::size_t samples = 0;
  /// Whether they are training points, and not spread over the input ranges.
  bool from_points = false;
  std::vector<LayerHealth> layers;
};

/// `earlier` may be null.
Health examine(const Moment& moment, const Snapshot* earlier);

}  // namespace loom
