#pragma once

#include <gmock/gmock.h>
#include <torch/torch.h>

#include "pixelloom/torch.hpp"
#include "tests/support/rig.hpp"

namespace loom::test {

namespace nn = torch::nn;
using torch::Tensor;

/// Compares what a real renderer draws with LibTorch's own forward pass.
class Watched : public testing::Test {
 protected:
  static constexpr Size size{23, 17};

  void SetUp() override {
    torch::manual_seed(1);
    setenv("PIXELLOOM_ENDPOINT", rig.endpoint.c_str(), 1);
  }

  /// The pixel centres, top row first, for inputs in [-1, 1].
  static Tensor grid(Size of = size, std::int64_t inputs = 2) {
    const auto centres = [](std::int64_t count) {
      return (2 * torch::arange(count, torch::kDouble) + 1) / count - 1;
    };
    const auto axes = torch::meshgrid({-centres(of.height), centres(of.width)}, "ij");
    return torch::constant_pad_nd(torch::stack({axes[1].flatten(), axes[0].flatten()}, 1), {0, inputs - 2})
        .to(torch::kFloat);
  }

  /// Publishes, and expects the picture to be `expected`, [pixels, outputs], to 1e-4 of its range.
  void expect_drawn(Watch& watch, const Tensor& expected) {
    if (!rig.renderer) rig.start();
    watch.publish(++step);
    ASSERT_TRUE(rig.reports("/streams/0/step", step)) << watch.last_error();
    expect_picture(expected);
    EXPECT_EQ(watch.last_error(), "");
  }

  void expect_picture(const Tensor& expected) const {
    const Tensor truth = expected.detach().cpu().to(torch::kDouble).reshape({expected.size(0), -1});
    const Tensor drawn = torch::tensor(rig.field(size)).reshape({-1, truth.size(0)}).t();
    ASSERT_EQ(drawn.sizes(), truth.sizes());
    const auto range = (truth.max() - truth.min()).item<double>();
    ASSERT_GT(range, 0);
    EXPECT_LE((drawn - truth).abs().max().item<double>(), 1e-4 * range);
  }

  template <class Module>
  void expect_true(const Module& model, std::int64_t inputs = 2) {
    Watch watch(model);
    model->eval();
    expect_drawn(watch, model->forward(grid(size, inputs)));
  }

  template <class Model>
  static std::string refusal_of(const Model& model, const WatchOptions& options = {.inputs = 2}) {
    try {
      const Watch watch(model, options);
    } catch (const WatchError& error) {
      return error.what();
    }
    return "it was accepted";
  }

  Rig rig;
  std::int64_t step = 0;
};

/// A module from its layers and its forward pass.
class Custom : public nn::Module {
 public:
  Custom(const std::vector<std::shared_ptr<nn::Module>>& layers, std::function<Tensor(const Tensor&)> pass)
      : pass_(std::move(pass)) {
    for (const auto& layer : layers) register_module("layer" + std::to_string(children().size()), layer);
  }
  Tensor forward(const Tensor& x) { return pass_(x); }

 private:
  std::function<Tensor(const Tensor&)> pass_;
};

inline std::shared_ptr<Custom> custom(const std::vector<std::shared_ptr<nn::Module>>& layers,
                                      std::function<Tensor(const Tensor&)> pass) {
  return std::make_shared<Custom>(layers, std::move(pass));
}

inline nn::Sequential small_mlp(std::int64_t inputs = 2, std::int64_t outputs = 3) {
  return nn::Sequential(nn::Linear(inputs, 13), nn::Tanh(), nn::Linear(13, outputs));
}

}  // namespace loom::test
