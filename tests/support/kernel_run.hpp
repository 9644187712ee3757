#pragma once

#include "renderer/opencl/evaluator.hpp"
#include "renderer/views/scene.hpp"

namespace loom::test {

/// One back end's kernel for one scene, with no check or fallback in between.
class KernelRun {
 public:
  /// Nothing if the back end declines the network.
  static std::optional<KernelRun> make(const Compute& compute, Backend backend, const Scene& scene) {
    const Plan plan(scene.snapshot->network->graph);
    const std::optional<KernelSource> source = generate(plan, backend, compute.device.traits);
    if (!source) return {};
    Evaluator evaluator(compute, std::make_shared<BuiltKernel>(BuiltKernel{*source, compute.build(*source)}));
    evaluator.load(plan.constants(scene.snapshot->weights, scene.slice()));
    return KernelRun(compute, std::move(evaluator));
  }

  /// Paints an rgb or loom scene over a poisoned buffer, and returns the kernel's milliseconds.
  double paint(const Scene& scene, Seconds budget = Seconds(1e6)) {
    bytes_ = scene.size.pixels() * 4;
    compute_.fit(pixels_, bytes_);
    compute_.queue.enqueueFillBuffer(pixels_, cl_uint{0}, 0, bytes_);
    Frame frame = scene.frame();
    double milliseconds = 0;
    for (evaluator_.start(frame); !Evaluator::finished(frame);)
      milliseconds += evaluator_.advance(frame, pixels_, budget);
    return milliseconds;
  }

  [[nodiscard]] std::vector<std::uint8_t> pixels() const {
    return compute_.read<std::uint8_t>(pixels_, bytes_);
  }
  std::vector<float> field(const Scene& scene) { return evaluator_.field(scene.frame()); }

 private:
  KernelRun(Compute compute, Evaluator evaluator)
      : compute_(std::move(compute)), evaluator_(std::move(evaluator)) {}

  Compute compute_;
  Evaluator evaluator_;
  cl::Buffer pixels_;
  std::size_t bytes_ = 0;
};

}  // namespace loom::test
