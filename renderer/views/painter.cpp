#include "renderer/views/painter.hpp"

#include "renderer/views/check.hpp"

namespace loom {
namespace {

constexpr Seconds launch_budget{0.02};

}  // namespace

Painter::Painter(const Compute& compute, const cl::Program& views)
    : compute_(compute), scalar_colours_(compute, views) {}

bool Painter::fast_is_faithful() {
  const Frame frame = sampled(painting_.scene).frame();
  return exact_ && fast_ &&
         worst_error(painting_.scene.view, fast_->field(frame), exact_->field(frame)) <= sample_tolerance;
}

void Painter::load(const Compiled& compiled, bool with_fast) {
  const Scene& scene = painting_.scene;
  const auto hold = [&](std::optional<Evaluator>& evaluator,
                        const std::shared_ptr<const BuiltKernel>& built) {
    if (!built || (evaluator && evaluator->built() == built)) return;
    evaluator.emplace(compute_, built);
    loaded_ = {};
  };
  if (!compiled.fast) fast_.reset();
  hold(exact_, compiled.exact);
  if (with_fast) hold(fast_, compiled.fast);
  if (scene.snapshot == loaded_.snapshot && scene.view == loaded_.view) return;

  loaded_ = {};
  const Reference constants = compiled.plan->constants(scene.snapshot->weights, scene.slice());
  if (exact_) exact_->load(constants);
  if (with_fast && fast_) fast_->load(constants);
  fast_passed_ = with_fast && fast_is_faithful();
  loaded_ = scene;
}

void Painter::begin(Scene scene, const Compiled& compiled, bool exact) {
  cancel();
  painting_ = {.scene = std::move(scene)};
  load(compiled, !exact);
  frame_ = painting_.scene.frame();
  const std::size_t plane_bytes = painting_.scene.size.pixels() * sizeof(float);
  compute_.fit(result_, plane_bytes * (painting_.scene.view == View::Auto ? frame_.output_count : 1));
  if (painting_.scene.view == View::Scalar) compute_.fit(field_, plane_bytes);

  auto& chosen = !exact && fast_passed_ ? fast_ : exact_;
  if (!chosen) throw std::logic_error("a painter needs an exact kernel");
  evaluator_ = &*chosen;
  evaluator_->start(frame_);
  painting_.backend = evaluator_->built()->source.backend;
}

std::optional<Painting> Painter::advance() {
  const bool scalar = painting_.scene.view == View::Scalar;
  painting_.kernel_ms += evaluator_->advance(frame_, scalar ? field_ : result_, launch_budget);
  if (!Evaluator::finished(frame_)) return {};
  cancel();
  if (scalar) painting_.range = scalar_colours_.colour(field_, painting_.scene.size, result_);
  return painting_;
}

}  // namespace loom
