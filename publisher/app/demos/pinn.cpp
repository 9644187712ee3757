// A physics-informed network (Raissi, Perdikaris and Karniadakis, 2019) for a plucked string:
//
//   u_tt = u_xx,   u(0, t) = u(1, t) = 0,   u(x, 0) = pluck(x),   u_t(x, 0) = 0.
//
// It learns from these four alone. The exact solution serves only as the target and for the error.
#include <torch/csrc/autograd/autograd.h>
#include <torch/nn/modules/container/functional.h>
#include <torch/nn/modules/linear.h>

#include "publisher/app/demos/demo.hpp"

namespace loom {
namespace {

/// In seconds, on a string of one metre where waves travel a metre a second.
constexpr double duration = 1.5;

Tensor pluck(const Tensor& x) { return (-((x - 0.35) / 0.12).square()).exp(); }

/// By d'Alembert: half the pluck travels each way, and the fixed ends send it back upside down.
Tensor solution(const Tensor& points) {
  const Tensor x = points.narrow(1, 0, 1);
  const Tensor t = points.narrow(1, 1, 1);
  Tensor sum = torch::zeros_like(x);
  for (const Tensor& source : {x - t, x + t}) {
    for (const double period : {-2, 0, 2}) sum += pluck(source - period) - pluck(period - source);
  }
  return sum / 2;
}

/// The centres of `side` x `side` cells, top row first.
Tensor cell_centres(std::int64_t side) {
  const Tensor centres = (torch::arange(side) + 0.5) / side;
  return torch::cartesian_prod({duration * (1 - centres), centres}).flip(1);
}

/// By x (0) or t (1), and itself differentiable.
Tensor derivative(const Tensor& values, const Tensor& points, int by) {
  return torch::autograd::grad({values.sum()}, {points}, {}, true, true)[0].select(1, by);
}

Tensor random_points(std::int64_t count, double latest) {
  return torch::rand({count, 2}) * torch::tensor({1.0, latest});
}

nn::Sequential sine_network() {
  constexpr std::int64_t width = 48;
  const torch::NoGradGuard no_gradients;
  nn::Linear first(2, width);
  first->weight.uniform_(-1, 1);
  first->bias.uniform_(-1, 1);
  // Waves about as long as the pluck, which tanh layers would take minutes to find.
  return nn::Sequential(first, nn::Functional([](const Tensor& x) { return torch::sin(6 * x); }),
                        nn::Linear(width, width), nn::Functional(torch::sin), nn::Linear(width, 1));
}

}  // namespace

Demo pinn_demo() {
  const Tensor checks = cell_centres(32);
  const auto turn = [checks, truth = solution(checks)](nn::Sequential& model, std::int64_t) {
    const Tensor inside = random_points(384, duration).requires_grad_();
    const Tensor u = model->forward(inside);
    const Tensor residual =
        (derivative(derivative(u, inside, 1), inside, 1) - derivative(derivative(u, inside, 0), inside, 0))
            .square()
            .mean();

    const Tensor start = random_points(96, 0).requires_grad_();
    const Tensor shape = model->forward(start);
    const Tensor initial = torch::mse_loss(shape, pluck(start.detach().narrow(1, 0, 1))) +
                           1e-2 * derivative(shape, start, 1).square().mean();

    const Tensor ends = random_points(96, duration);
    ends.select(1, 0).round_();
    const Tensor boundary = model->forward(ends).square().mean();

    // Each derivative is some ten times the size of the last, which the weights of the terms undo.
    const Tensor loss = 1e-3 * residual + initial + boundary;
    const torch::NoGradGuard no_gradients;
    const Tensor error = (model->forward(checks) - truth).norm() / truth.norm();
    return Turn{
        loss, {{"residual", residual}, {"initial", initial}, {"boundary", boundary}, {"true error", error}}};
  };
  constexpr std::int64_t side = 512;
  return {
      .model = sine_network(),
      .watch = {.inputs = {{"position (m)", 0, 1}, {"time (s)", 0, duration}}, .outputs = {"displacement"}},
      .target = solution(cell_centres(side)).view({side, side}),
      .turn = turn,
      .learning_rate = 1e-2,
      .half_life = 500};
}

}  // namespace loom
