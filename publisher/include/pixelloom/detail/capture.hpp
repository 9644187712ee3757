#pragma once

#include <ATen/ops/cat.h>

#include "pixelloom/detail/model.hpp"

namespace loom::detail {

/// A traced network, and the model's memory that holds its weights.
struct Capture {
  struct Leaf {
    at::Tensor owner;
    /// The weights themselves, in one dimension.
    at::Tensor span;
  };

  /// Whether the model has moved one of its tensors, or must be traced for every publish.
  [[nodiscard]] bool is_stale() const {
    return loom_network_is_volatile(network.get()) != 0 ||
           std::any_of(leaves.begin(), leaves.end(),
                       [](const Leaf& leaf) { return !leaf.owner.is_alias_of(leaf.span); });
  }

  Owned<loom_network> network;
  std::vector<Leaf> leaves;
  at::TensorOptions input_options;
  loom_change change = LOOM_NEW_GRAPH;
};

/// Traces a model, and checks each new graph against the model's own forward pass.
class Tracer {
 public:
  Tracer(const loom_watch* watch, const Model& model, std::int64_t inputs)
      : watch_(watch), model_(model), inputs_(inputs) {}

  /// If the input's type or device turns out not to be the model's, it tries again with that.
  std::shared_ptr<const Capture> capture(at::TensorOptions options, const Capture* earlier) {
    for (int attempt = 0;; ++attempt) {
      try {
        return attempt_capture(options, earlier);
      } catch (const WatchError& error) {
        if (error.status() != LOOM_FAILED || !other_options_ || attempt == 2) throw;
        options = *other_options_;
      }
    }
  }

 private:
  [[nodiscard]] at::Tensor probe(std::int64_t rows, const at::TensorOptions& options) const {
    const at::Tensor points = at::empty({rows, inputs_}, at::kDouble);
    check(loom_watch_probe(watch_, rows, points.data_ptr<double>()));
    const at::Tensor typed = points.to(options.dtype());
    return options.device().is_cpu() ? typed : typed.pin_memory().to(options, true);
  }

  std::vector<at::Tensor> run(Recorder& recorder) {
    try {
      return recorder.run([&](const at::Tensor& input) { return model_(input); });
    } catch (const std::exception& error) {
      other_options_ = recorder.other_options;
      const WatchError* ours =
          recorder.refusal ? &*recorder.refusal : dynamic_cast<const WatchError*>(&error);
      std::string place = model_.locate(recorder.storages);
      if (!recorder.outer_op.empty()) place += (place.empty() ? "in " : ", in ") + recorder.outer_op;
      const std::string what =
          ours != nullptr ? ours->what()
                          : "forward failed on " + std::to_string(inputs_) + " inputs: " + reason_of(error);
      throw WatchError(ours != nullptr ? ours->status() : LOOM_FAILED,
                       place.empty() ? what : place + ": " + what);
    }
  }

  static c10::ArrayRef<loom_leaf> leaves_of(const loom_network* network) {
    const loom_leaf* leaves = nullptr;
    const std::size_t count = loom_network_leaves(network, &leaves);
    return {leaves, count};
  }

  std::shared_ptr<const Capture> attempt_capture(const at::TensorOptions& options, const Capture* earlier) {
    // Beside the trainer's stream, unless constants will be worked out from weights that it is still writing.
    const bool aside = earlier != nullptr && loom_network_is_volatile(earlier->network.get()) == 0;
    const c10::StreamGuard stream(aside ? side_stream(options.device()) : current_stream(options.device()));
    const at::NoGradGuard no_gradients;

    Recorder recorder(watch_, probe(LOOM_TRACE_ROWS, options), false);
    auto capture = std::make_shared<Capture>();
    capture->network = recorder.finish(run(recorder), model_.names());
    capture->input_options = options;
    capture->change =
        loom_network_compare(capture->network.get(), earlier != nullptr ? earlier->network.get() : nullptr);
    for (const loom_leaf& leaf : leaves_of(capture->network.get())) {
      capture->leaves.push_back({recorder.storages.seen()[leaf.storage].tensor,
                                 recorder.storages.flat(leaf.storage).narrow(0, leaf.offset, leaf.count)});
    }
    if (capture->change == LOOM_NEW_GRAPH) verify(*capture);
    Fence(options.device()).wait();
    return capture;
  }

  void verify(const Capture& capture) {
    const at::Tensor input = probe(LOOM_CHECK_ROWS, capture.input_options);
    const at::Tensor points = to_host(input).to(at::kDouble, false, true);
    Recorder recorder(watch_, input, true);
    std::vector<at::Tensor> columns;
    for (const at::Tensor& output : run(recorder)) {
      if (output.dim() == 0 || output.size(0) != LOOM_CHECK_ROWS)
        throw WatchError(LOOM_UNSUPPORTED, "an output does not have one row for each point");
      columns.push_back(
          to_host(recorder.storages.twin(output)).to(at::kDouble).reshape({LOOM_CHECK_ROWS, -1}));
    }
    const at::Tensor outputs = at::cat(columns, 1);

    // The twins are the very weights that the pass used, even if the trainer has moved on.
    std::vector<at::Tensor> weights;
    std::vector<loom_array> arrays;
    arrays.reserve(capture.leaves.size());
    for (const Capture::Leaf& leaf : capture.leaves)
      arrays.push_back(array_of(weights.emplace_back(to_host(recorder.storages.twin(leaf.span)))));
    check(loom_network_check(capture.network.get(), arrays.data(), arrays.size(),
                             points.const_data_ptr<double>(), outputs.const_data_ptr<double>(),
                             outputs.numel()));
  }

  const loom_watch* watch_;
  const Model& model_;
  std::int64_t inputs_;
  std::optional<at::TensorOptions> other_options_;
};

}  // namespace loom::detail
