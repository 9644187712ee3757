#include "publisher/app/demos.hpp"

#include <spdlog/spdlog.h>
#include <torch/torch.h>

#include <numbers>

#include "pixelloom/torch.hpp"
#include "publisher/app/picture.hpp"
#include "publisher/app/stop.hpp"

namespace loom {
namespace {

namespace nn = torch::nn;
using torch::Tensor;
using Clock = std::chrono::steady_clock;

struct Demo {
  nn::Sequential model;
  WatchOptions watch;
  std::function<Tensor(nn::Sequential&, std::int64_t step)> loss;
  double learning_rate;
  /// The rate has halved after this many steps.
  double half_life;
  /// An endless run keeps under this pace, which a person can follow.
  double steps_per_second;
};

/// [3, side, side] in [0, 1], upright, and centred on a dark square.
Tensor as_square(Picture picture) {
  Tensor image = torch::from_blob(picture.pixels.data(), {picture.height, picture.width, 3}, torch::kUInt8)
                     .permute({2, 0, 1});
  const int code = picture.orientation;
  if (code >= 5 && code <= 8) image = image.transpose(1, 2);
  constexpr std::int64_t most = 512;
  const double shrink = std::min(1.0, most / static_cast<double>(std::max(picture.width, picture.height)));
  const auto scaled = [&](int dim) {
    return std::max<std::int64_t>(1, std::llround(shrink * static_cast<double>(image.size(dim))));
  };
  image =
      torch::_upsample_bilinear2d_aa(image.unsqueeze(0), {scaled(1), scaled(2)}, false)[0].to(torch::kFloat) /
      255;
  if (code == 2 || code == 3 || code == 6 || code == 7) image = image.flip(2);
  if (code == 3 || code == 4 || code == 7 || code == 8) image = image.flip(1);
  const std::int64_t wider = std::max<std::int64_t>(0, image.size(1) - image.size(2));
  const std::int64_t taller = std::max<std::int64_t>(0, image.size(2) - image.size(1));
  return torch::constant_pad_nd(image, {wider / 2, wider - wider / 2, taller / 2, taller - taller / 2}, 0.09);
}

/// Sitzmann et al., "Implicit Neural Representations with Periodic Activation Functions", 2020.
nn::Sequential siren(std::int64_t width, int depth) {
  constexpr double omega = 30;
  const torch::NoGradGuard no_gradients;
  nn::Sequential model;
  for (int layer = 0; layer <= depth; ++layer) {
    nn::Linear linear(layer == 0 ? 2 : width, layer == depth ? 3 : width);
    const double bound = layer == 0 ? 0.35 : std::sqrt(6.0 / static_cast<double>(width)) / omega;
    linear->weight.uniform_(-bound, bound);
    model->push_back(linear);
    if (layer < depth)
      model->push_back(nn::Functional([](const Tensor& x) { return torch::sin(omega * x); }));
    if (layer == depth) linear->bias.fill_(0.5);
  }
  return model;
}

Demo image_demo(const std::string& path) {
  const Tensor image =
      as_square(path.empty() ? generated_picture() : read_picture(path)).unsqueeze(0).contiguous();
  const auto loss = [image](nn::Sequential& model, std::int64_t) {
    const Tensor points = torch::rand({2048, 2}) * 2 - 1;
    const Tensor rows_downwards = (points * torch::tensor({1.0F, -1.0F})).view({1, 1, -1, 2});
    const auto sampling =
        nn::functional::GridSampleFuncOptions().padding_mode(torch::kBorder).align_corners(false);
    return torch::mse_loss(model->forward(points),
                           nn::functional::grid_sample(image, rows_downwards, sampling).view({3, -1}).t());
  };
  return {siren(64, 3), {.inputs = {{"x", -1, 1}, {"y", -1, 1}}, .outputs = {"red", "green", "blue"}},
          loss,         8e-4,
          700,          100};
}

Demo spiral_demo() {
  const nn::Sequential model(nn::Linear(2, 48), nn::ReLU(), nn::Linear(48, 48), nn::ReLU(),
                             nn::Linear(48, 48), nn::ReLU(), nn::Linear(48, 1), nn::Sigmoid());
  const auto loss = [](nn::Sequential& net, std::int64_t) {
    constexpr std::int64_t batch = 512;
    const Tensor arm = torch::randint(2, {batch, 1}, torch::kFloat);
    const Tensor radius = 1.4 * torch::rand({batch, 1}).sqrt();
    const Tensor angle = std::numbers::pi * (3 * radius + arm);
    const Tensor points =
        radius * torch::cat({angle.cos(), angle.sin()}, 1) + 0.05 * torch::randn({batch, 2});
    return torch::binary_cross_entropy(net->forward(points), arm);
  };
  return {model, {.inputs = {{"x", -1, 1}, {"y", -1, 1}}, .outputs = {"p(arm 1)"}}, loss, 6e-3, 1500, 100};
}

/// It chases three waves that turn slowly, so its weights never settle.
Demo loom_demo() {
  const nn::Sequential model(nn::Linear(2, 16), nn::Tanh(), nn::Linear(16, 3), nn::Tanh());
  const auto loss = [](nn::Sequential& net, std::int64_t step) {
    const Tensor points = torch::rand({256, 2}) * 7 - 3.5;
    const Tensor turn = torch::tensor({0.0F, 2.1F, 4.2F}) +
                        torch::tensor({1.0F, -0.7F, 0.45F}) * (0.002 * static_cast<double>(step));
    return torch::mse_loss(
        net->forward(points),
        0.95 * torch::sin(1.3 * points.mm(torch::stack({turn.cos(), turn.sin()})) + 3 * turn));
  };
  return {model, {.inputs = {{"u", -3.5, 3.5}, {"v", -3.5, 3.5}}, .view = "loom"}, loss, 2e-2, INFINITY, 60};
}

void train(Demo& demo, const DemoOptions& options) {
  torch::optim::Adam optimizer(demo.model->parameters());
  Watch view(demo.model, demo.watch);
  spdlog::info("training the {} demo; Ctrl+C ends it", options.name);

  Clock::time_point next_step = Clock::now();
  Clock::time_point next_report = next_step + std::chrono::seconds(2);
  std::int64_t step = 0;
  for (view.publish(step); stop_requested == 0 && step < options.steps.value_or(INT64_MAX);) {
    optimizer.param_groups()[0].options().set_lr(demo.learning_rate /
                                                 (1 + static_cast<double>(step) / demo.half_life));
    optimizer.zero_grad();
    const Tensor loss = demo.loss(demo.model, step);
    loss.backward();
    optimizer.step();
    view.publish(++step, {{"loss", loss}});

    if (Clock::now() >= next_report) {
      spdlog::info("step {}, loss {:.3g}{}", step, loss.item<double>(),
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
  torch::manual_seed(1);
  torch::set_num_threads(1);  // These networks gain nothing from more, and a CPU renderer needs the rest.
  Demo demo = options.name == "spiral" ? spiral_demo()
              : options.name == "loom" ? loom_demo()
                                       : image_demo(options.picture);
  demo.watch.name = options.name;
  demo.watch.endpoint = options.endpoint;
  train(demo, options);
}

}  // namespace loom
