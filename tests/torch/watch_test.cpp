// What a watch follows, what it leaves alone, and what it refuses.
#include <ATen/autocast_mode.h>
#include <sys/wait.h>

#include "tests/torch/watched.hpp"

namespace loom::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Watching = Watched;

TEST_F(Watching, SeededTrainingIsBitIdenticalWithAndWithoutIt) {
  const auto train = [](bool watched) {
    torch::manual_seed(3);
    nn::Sequential model(nn::Linear(2, 8), nn::BatchNorm1d(8), nn::Dropout(0.3), nn::BatchNorm1d(8),
                         nn::RReLU(), nn::Linear(8, 1));
    model[3]->eval();
    torch::optim::Adam optimizer(model->parameters());
    const auto watch = watched ? std::make_unique<Watch>(model) : nullptr;
    for (int i = 0; i < 30; ++i) {
      const Tensor loss = model->forward(torch::randn({16, 2})).square().mean();
      if (watch) watch->publish(i, {{"loss", loss}});
      loss.backward();
      optimizer.step();
    }
    std::vector<Tensor> state{torch::rand({4})};
    for (const auto& tensors : {model->parameters(), model->buffers()}) {
      for (const Tensor& tensor : tensors) state.push_back(tensor.detach().flatten().to(torch::kFloat));
    }
    return torch::cat(state);
  };
  EXPECT_TRUE(torch::equal(train(true), train(false)));
}

TEST_F(Watching, ShowsInferenceInTrainModeAndUnderAutocast) {
  nn::Sequential model(nn::Linear(2, 8), nn::Dropout(0.5), nn::Linear(8, 1));
  model->eval();
  const Tensor expected = model->forward(grid());
  model->train();
  at::autocast::set_autocast_enabled(at::kCPU, true);
  Watch watch(model);
  watch.publish(0);
  EXPECT_TRUE(at::autocast::is_autocast_enabled(at::kCPU));
  at::autocast::set_autocast_enabled(at::kCPU, false);
  expect_drawn(watch, expected);
  EXPECT_TRUE(model[1]->is_training());
}

TEST_F(Watching, FollowsLoadedMovedAndReplacedParametersAndPlainNumbers) {
  nn::Linear first(2, 8), second(8, 1);
  double omega = 1;
  const auto model = custom({first.ptr(), second.ptr()},
                            [&](const Tensor& x) { return second(torch::sin(omega * first(x))); });
  Watch watch(model);
  std::stringstream saved;
  torch::save(nn::Linear(2, 8), saved);
  torch::load(first, saved);
  expect_drawn(watch, model->forward(grid()));

  model->to(torch::kDouble);
  first->weight.detach().mul_(2);
  expect_drawn(watch, model->forward(grid().to(torch::kDouble)));

  second->weight = torch::randn({1, 8}, torch::kDouble);
  omega = 3;
  watch.publish(++step);
  EXPECT_EQ(watch.close(), LOOM_DELIVERED);
  expect_picture(model->forward(grid().to(torch::kDouble)));
}

TEST_F(Watching, FollowsAnyOpOnTheWeightsAlone) {
  const Tensor generator = torch::randn({2, 2}), gain = torch::ones({});
  const auto model = [&](const Tensor& x) {
    return torch::sin(x.mm(torch::matrix_exp(generator)) * gain.item<double>());
  };
  Watch watch(model, {.inputs = 2});
  for (int i = 0; i < 300; ++i) watch.publish(0);
  generator.mul_(0.5);
  gain.fill_(2);
  expect_drawn(watch, model(grid()));
}

TEST_F(Watching, MarksThePictureWhenTheModelStopsBeingCapturable) {
  rig.start();
  bool centred = false;
  Watch watch([&](const Tensor& x) { return centred ? x - x.mean(0) : x * 2; }, {.inputs = 2});
  centred = true;
  watch.publish(1);
  EXPECT_THAT(watch.last_error(), HasSubstr("across the batch"));
  ASSERT_TRUE(rig.reports("/streams/0/step", 1));
  EXPECT_THAT(rig.status()["streams"][0]["untrusted"].dump(), HasSubstr("across the batch"));
  centred = false;
  watch.close();
  EXPECT_TRUE(rig.status()["streams"][0]["untrusted"].is_null());
}

TEST_F(Watching, NamesRangesAndScalarsArrive) {
  rig.start();
  nn::Sequential model = small_mlp(3, 2);
  const Tensor sample = torch::tensor({{1.0, 5.0, 10.0}, {2.0, 6.0, 11.0}, {4.0, 9.0, 30.0}});
  Watch watch(model, {.name = "policy",
                      .inputs = {{"rsi", 0, 100}, {"spread"}, {}},
                      .outputs = {"buy", "sell"},
                      .sample = sample});
  watch.publish(4, {{"loss", torch::tensor(0.5)}, {"rate", 2}, {"wrong", torch::ones({3})}});
  EXPECT_THAT(watch.last_error(), HasSubstr("'wrong' is not a single number"));
  ASSERT_TRUE(rig.reports("/streams/0/name", "policy"));
  EXPECT_TRUE(watch.connected());
  const auto stream = rig.status()["streams"][0];
  EXPECT_EQ(stream["scalars"].dump(), R"({"loss":0.5,"rate":2.0})");
  EXPECT_EQ(stream["outputs"].dump(), R"(["buy","sell"])");
  EXPECT_EQ(stream["inputs"][1].dump(), R"({"base":6.0,"high":9.0,"low":5.0,"name":"spread"})");
  expect_picture(model->forward(grid(size, 3) * torch::tensor({50, 2, 0}) + torch::tensor({50, 7, 11})));
}

TEST_F(Watching, AForkedChildNeitherPublishesNorHangs) {
  rig.start();
  nn::Sequential model = small_mlp();
  Watch watch(model);
  watch.publish(1);
  ASSERT_TRUE(rig.reports("/streams/0/step", 1));
  const pid_t child = fork();
  if (child == 0) {
    watch.publish(99);
    _exit(watch.close() == LOOM_NO_RENDERER ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  step = 1;
  expect_drawn(watch, model->forward(grid()));
  EXPECT_EQ(rig.status()["streams"][0]["updates"], 2);
}

TEST_F(Watching, OnCudaPublishReturnsWhileTheStreamIsBusyAndTheLastOneArrives) {
  if (!torch::cuda::is_available()) GTEST_SKIP() << "it needs LibTorch with a CUDA device";
  rig.start();
  nn::Sequential model(nn::Linear(2, 16), nn::BatchNorm1d(16), nn::Tanh(), nn::Linear(16, 2));
  model->to(torch::kCUDA);
  Watch watch(model);
  const Tensor load = torch::rand({16384, 16384}, torch::kCUDA);
  const auto train = [&](int first, int last) {
    for (int i = first; i <= last; ++i) {
      for (const Tensor& parameter : model->parameters()) parameter.detach().mul_(1.01);
      watch.publish(i, {{"loss", load[0][0] * 0 + i}, {"rate", 0.5}});
    }
  };
  train(0, 2);  // CUDA waits for the device when it first loads a kernel.
  ASSERT_TRUE(rig.reports("/streams/0/step", 2));
  for (int i = 0; i < 12; ++i) std::ignore = load.mm(load);
  train(3, 19);
  EXPECT_FALSE(detail::current_stream(load.device()).query()) << "publish waited for the stream";
  EXPECT_EQ(watch.close(), LOOM_DELIVERED);
  EXPECT_EQ(watch.last_error(), "");
  EXPECT_EQ(rig.status()["streams"][0]["scalars"].dump(), R"({"loss":19.0,"rate":0.5})");
  model->eval();
  expect_picture(model->forward(grid().cuda()));
}

TEST_F(Watching, RefusesByOpAndModule) {
  nn::Conv1d convolution(1, 1, 2);
  EXPECT_THAT(
      refusal_of(custom({convolution.ptr()}, [&](const Tensor& x) { return convolution(x.unsqueeze(1)); })),
      AllOf(HasSubstr("aten::convolution"), HasSubstr("'layer0' (torch::nn::Conv1dImpl)")));
  nn::LSTM lstm(2, 4);
  EXPECT_THAT(
      refusal_of(custom({lstm.ptr()}, [&](const Tensor& x) { return std::get<0>(lstm(x.unsqueeze(1))); })),
      AllOf(HasSubstr("aten::lstm"), HasSubstr("LSTMImpl")));
  EXPECT_THAT(refusal_of([](const Tensor& x) { return x[0][0].item<float>() > 0 ? x : -x; }),
              HasSubstr("branches on data"));
  EXPECT_THAT(refusal_of([](const Tensor& x) { return x.softmax(0); }),
              HasSubstr("aten::_softmax: it mixes values across the batch"));
  EXPECT_THAT(refusal_of([](const Tensor& x) { return x.flip(0); }), HasSubstr("across the batch"));
  EXPECT_THAT(refusal_of([](const Tensor& x) { return x / x.size(0); }), HasSubstr("batch size"));
  EXPECT_THAT(refusal_of([](const Tensor& x) { return x * x.data_ptr<float>()[0]; }),
              HasSubstr("outside PyTorch's ops"));
  EXPECT_THAT(refusal_of(small_mlp(), {.inputs = 5}), HasSubstr("check the number of inputs"));
  EXPECT_THAT(refusal_of(small_mlp(2, 1), {.view = "rgb"}), HasSubstr("needs 3 outputs"));
}

TEST_F(Watching, RefusesACallableWhoseModulesAreTrainingAndLeavesThemAlone) {
  nn::BatchNorm1d norm(2);
  nn::Dropout dropout;
  const Tensor random_state = at::detail::getDefaultCPUGenerator().get_state();
  EXPECT_THAT(refusal_of([&](const Tensor& x) { return norm(x); }), HasSubstr("inference mode"));
  EXPECT_THAT(refusal_of([&](const Tensor& x) { return dropout(x); }), HasSubstr("inference mode"));
  EXPECT_EQ(norm->num_batches_tracked.item<int>(), 0);
  EXPECT_TRUE(torch::equal(random_state, at::detail::getDefaultCPUGenerator().get_state()));
}

}  // namespace
}  // namespace loom::test
