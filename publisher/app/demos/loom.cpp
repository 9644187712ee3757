// A tiny network that chases three waves. They turn slowly, so its weights never settle.
#include <torch/nn/modules/activation.h>
#include <torch/nn/modules/linear.h>

#include "publisher/app/demos/demo.hpp"

namespace loom {

Demo loom_demo() {
  const auto turn = [](nn::Sequential& model, std::int64_t step) {
    const Tensor points = torch::rand({256, 2}) * 7 - 3.5;
    const Tensor angle = torch::tensor({0.0F, 2.1F, 4.2F}) +
                         torch::tensor({1.0F, -0.7F, 0.45F}) * (0.002 * static_cast<double>(step));
    const Tensor waves = torch::sin(1.3 * points.mm(torch::stack({angle.cos(), angle.sin()})) + 3 * angle);
    return Turn{torch::mse_loss(model->forward(points), 0.95 * waves)};
  };
  const nn::Sequential network(nn::Linear(2, 16), nn::Tanh(), nn::Linear(16, 3), nn::Tanh());
  return {.model = network,
          .watch = {.inputs = {{"u", -3.5, 3.5}, {"v", -3.5, 3.5}}, .view = "loom"},
          .turn = turn,
          .learning_rate = 2e-2,
          .steps_per_second = 60};
}

}  // namespace loom
