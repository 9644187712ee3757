// A classifier that tells three spiral arms apart.
#include <torch/nn/modules/activation.h>
#include <torch/nn/modules/linear.h>

#include <numbers>

#include "publisher/app/demos/demo.hpp"

namespace loom {

Demo spiral_demo() {
  constexpr std::int64_t count = 3000;
  const Tensor arms = torch::arange(count) % 3;
  const Tensor radius = 0.03 + 0.92 * torch::rand({count}).pow(0.6);
  const Tensor angle = 2 * std::numbers::pi * (1.1 * radius + arms / 3);
  const Tensor points =
      torch::stack({radius * angle.cos(), radius * angle.sin()}, 1) + 0.03 * torch::randn({count, 2});

  const auto turn = [=](nn::Sequential& model, std::int64_t step) {
    const Tensor batch = torch::randint(count, {512});
    const Tensor truth = arms.index_select(0, batch);
    const Tensor shares = model->forward(points.index_select(0, batch));
    return Turn{.loss = torch::nll_loss((shares + 1e-9).log(), truth),
                .metrics = {{"accuracy", shares.argmax(1).eq(truth).mean(torch::kFloat)}},
                .points = step == 0 ? points : Tensor(),
                .labels = arms};
  };
  return {.model = nn::Sequential(nn::Linear(2, 48), nn::ReLU(), nn::Linear(48, 48), nn::ReLU(),
                                  nn::Linear(48, 48), nn::ReLU(), nn::Linear(48, 3), nn::Softmax(1)),
          .watch = {.inputs = {{"x", -1, 1}, {"y", -1, 1}},
                    .outputs = {"arm 1", "arm 2", "arm 3"},
                    .view = "classes"},
          .turn = turn,
          .learning_rate = 4e-3,
          .half_life = 1500};
}

}  // namespace loom
