#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <thread>

#include "renderer/opencl/evaluator.hpp"

namespace loom {

/// The kernels for one graph shape.
struct Compiled {
  std::shared_ptr<const Plan> plan;
  /// Float32. Null if none could be built.
  std::shared_ptr<const BuiltKernel> exact;
  /// Tensor cores. Null until it is built, or where there is none.
  std::shared_ptr<const BuiltKernel> fast;
  /// Why a kernel is missing.
  std::string problem;
};

/// Builds kernels on threads of its own, and keeps those of the most recent shapes.
class Compiler {
 public:
  /// `only` rules out the other back ends of its precision; a float32 one rules out all the others.
  /// `on_built` runs on the compiler's threads.
  Compiler(const Compute& compute, std::optional<Backend> only, std::function<void()> on_built);

  /// Null while the snapshot's shape is being built. The shape asked for last is built first.
  std::shared_ptr<const Compiled> find(const std::shared_ptr<const Snapshot>& snapshot);

 private:
  struct Entry {
    std::shared_ptr<const Network> network;
    /// The weights to check new kernels with. Null once all are built.
    std::shared_ptr<const Snapshot> trial;
    std::shared_ptr<const Compiled> compiled;
  };

  void run(const std::stop_token& stop, bool exact);
  [[nodiscard]] std::shared_ptr<Entry> next_job(bool exact) const;
  /// The first back end that builds and agrees with float64.
  std::shared_ptr<const BuiltKernel> build(const Compute& compute, const Plan& plan,
                                           const std::shared_ptr<const Snapshot>& trial, bool exact,
                                           std::string& problem) const;

  Compute compute_;
  std::vector<Backend> backends_;
  std::function<void()> on_built_;
  std::mutex mutex_;
  std::condition_variable_any wanted_;
  /// Most recently asked for first.
  std::list<std::shared_ptr<Entry>> entries_;
  /// Two, so that no picture waits for a fast kernel, which can take many seconds.
  std::jthread exact_thread_;
  std::jthread fast_thread_;
};

}  // namespace loom
