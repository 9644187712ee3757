#pragma once

#include "renderer/views/compiler.hpp"
#include "renderer/views/scene.hpp"

namespace loom {

/// Keeps the kernels that were used last ready, with their weights on the device.
class Fields {
 public:
  explicit Fields(Compute compute) : compute_(std::move(compute)) {}

  /// Holds the scene's weights until the next call. Unless `exact`, it is the fast one if its samples match
  /// float32's.
  Evaluator& evaluator(const Scene& scene, const Compiled& compiled, bool exact);

 private:
  struct Loaded {
    Evaluator exact;
    std::optional<Evaluator> fast = {};
    /// What they hold, without its size and phase, and whether the fast one may serve for that.
    Scene scene = {};
    bool fast_passed = false;
  };

  Compute compute_;
  /// Most recently used first.
  std::list<Loaded> loaded_;
};

}  // namespace loom
