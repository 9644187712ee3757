// Trains any of the demos, and publishes every step.
#include <ATen/Parallel.h>
#include <spdlog/spdlog.h>
#include <torch/optim/adam.h>

#include "pixelloom/torch.hpp"
#include "publisher/app/demos/demo.hpp"
#include "publisher/app/stop.hpp"

namespace loom {
namespace {

using Clock = std::chrono::steady_clock;

Demo demo_for(const DemoOptions& options) {
  if (options.name == "spiral") return spiral_demo();
  if (options.name == "loom") return loom_demo();
  if (options.name == "pinn") return pinn_demo();
  if (options.name == "trading") return trading_demo(options.prices);
  return image_demo(options.picture);
}

void show(Watch& view, Turn& turn, std::int64_t step) {
  if (turn.points.defined()) view.points(turn.points, turn.labels);
  if (turn.loss.defined()) turn.metrics.emplace(turn.metrics.begin(), "loss", turn.loss);
  view.publish(step, turn.metrics);
  if (turn.features.defined()) view.features(turn.features);
}

std::string text_of(const std::vector<Metric>& metrics) {
  std::string text;
  for (const Metric& metric : metrics)
    text += std::format(", {} {:.3g}", metric.name,
                        metric.tensor.defined() ? metric.tensor.item<double>() : metric.value);
  return text;
}

void train(Demo& demo, const DemoOptions& options) {
  torch::optim::Adam optimizer(demo.model->parameters());
  Watch view(demo.model, demo.watch);
  if (demo.target.defined()) view.target(demo.target);
  spdlog::info("training the {} demo; Ctrl+C ends it", options.name);

  Clock::time_point next_step = Clock::now();
  Clock::time_point next_report = next_step + std::chrono::seconds(2);
  std::int64_t step = 0;
  for (view.publish(step); stop_requested == 0 && step < options.steps.value_or(INT64_MAX);) {
    std::optional<Turn> turn = demo.turn(demo.model, step);
    if (!turn) break;
    if (turn->loss.defined()) {
      optimizer.param_groups()[0].options().set_lr(demo.learning_rate /
                                                   (1 + static_cast<double>(step) / demo.half_life));
      optimizer.zero_grad();
      turn->loss.backward();
      optimizer.step();
    }
    show(view, *turn, ++step);

    if (Clock::now() >= next_report) {
      spdlog::info("step {}{}{}", step, text_of(turn->metrics),
                   view.connected() ? "" : " (no renderer; `loom-renderer` starts one)");
      next_report = Clock::now() + std::chrono::seconds(10);
    }
    // Slowly at first, when each step changes the most.
    const std::chrono::duration<double> pause(
        1 / std::min(demo.steps_per_second, 6 + static_cast<double>(step) / 3));
    next_step = std::max(next_step + std::chrono::duration_cast<Clock::duration>(pause), Clock::now());
    if (!options.steps) std::this_thread::sleep_until(next_step);
  }
  const bool delivered = view.close() == LOOM_DELIVERED;
  spdlog::info("stopped at step {}; {}", step, delivered ? "the renderer has it" : "no renderer received it");
  if (!view.last_error().empty()) spdlog::warn("{}", view.last_error());
}

}  // namespace

void run_demo(const DemoOptions& options) {
  at::manual_seed(1);
  at::set_num_threads(1);  // These networks gain nothing from more, and a CPU renderer needs the rest.
  Demo demo = demo_for(options);
  demo.watch.name = options.name;
  demo.watch.endpoint = options.endpoint;
  train(demo, options);
}

}  // namespace loom
