#pragma once

#include <torch/nn/modules/container/sequential.h>

#include <functional>

#include "pixelloom/options.hpp"
#include "publisher/app/demos/demos.hpp"

namespace loom {

namespace nn = torch::nn;
using at::Tensor;

/// What a demo asks of the trainer at one step. Any tensor may be undefined.
struct Turn {
  /// To descend on.
  Tensor loss = {};
  /// Besides the loss.
  std::vector<Metric> metrics = {};
  Tensor features = {};
  Tensor points = {};
  Tensor labels = {};
};

struct Demo {
  nn::Sequential model;
  WatchOptions watch;
  Tensor target = {};
  /// Nothing ends the demo.
  std::function<std::optional<Turn>(nn::Sequential&, std::int64_t step)> turn;
  double learning_rate;
  /// The rate has halved after this many steps.
  double half_life = INFINITY;
  /// An endless run keeps under this pace, which a person can follow.
  double steps_per_second = 100;
};

Demo image_demo(const std::string& picture_path);
Demo spiral_demo();
Demo loom_demo();
Demo pinn_demo();
Demo trading_demo(const std::string& prices_path);

}  // namespace loom
