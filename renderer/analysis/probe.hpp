#pragma once

#include "renderer/views/scene.hpp"

namespace loom {

/// A network at one point, in float64.
struct Probe {
  std::vector<double> inputs;
  std::vector<double> outputs;
  /// What else the view shows there, with names of our own: a unit, the target, or the change.
  std::vector<std::pair<std::string, double>> extras = {};
};

/// Keeps the weights that it widened last, since the pointer moves more often than they change.
class Prober {
 public:
  Probe at(const Scene& scene, const std::vector<double>& point);

 private:
  struct Widened {
    std::shared_ptr<const Snapshot> snapshot;
    std::unique_ptr<Reference> network;

    Reference& of(const std::shared_ptr<const Snapshot>& wanted);
  };
  Widened current_;
  Widened pinned_;
};

}  // namespace loom
