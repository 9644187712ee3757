// A SIREN that fits a picture.
#include <torch/nn/functional/vision.h>
#include <torch/nn/modules/container/functional.h>
#include <torch/nn/modules/linear.h>

#include "publisher/app/demos/demo.hpp"
#include "publisher/app/picture.hpp"

namespace loom {
namespace {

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

}  // namespace

Demo image_demo(const std::string& picture_path) {
  const Tensor image = as_square(picture_path.empty() ? generated_picture() : read_picture(picture_path))
                           .unsqueeze(0)
                           .contiguous();
  const auto turn = [image](nn::Sequential& model, std::int64_t) {
    const Tensor points = torch::rand({2048, 2}) * 2 - 1;
    const Tensor rows_downwards = (points * torch::tensor({1.0F, -1.0F})).view({1, 1, -1, 2});
    const auto sampling =
        nn::functional::GridSampleFuncOptions().padding_mode(torch::kBorder).align_corners(false);
    return Turn{
        torch::mse_loss(model->forward(points),
                        nn::functional::grid_sample(image, rows_downwards, sampling).view({3, -1}).t())};
  };
  return {
      .model = siren(64, 3),
      .watch = {.inputs = {{"x", -1, 1}, {"y", -1, 1}}, .outputs = {"red", "green", "blue"}, .view = "rgb"},
      .target = image[0].permute({1, 2, 0}),
      .turn = turn,
      .learning_rate = 8e-4,
      .half_life = 700};
}

}  // namespace loom
