// Reports the ATen calls of a forward pass to the core.
//
// It hooks the dispatcher with a fallback on a key that PyTorch leaves to others, switched on for this
// thread alone. Unlike at::RecordFunction, that works whether or not the caller is built with NDEBUG.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/grad_mode.h>
#include <torch/library.h>

#include <functional>
#include <optional>

#include "pixelloom/detail/storages.hpp"

namespace loom::detail {

using Forward = std::function<std::vector<at::Tensor>(const at::Tensor&)>;

struct Names {
  std::vector<std::pair<std::string, at::Tensor>> weights;
  /// One for each tensor that the model returns, or none.
  std::vector<std::string> outputs;
};

class Recorder {
 public:
  /// With `in_float64`, every computing call also runs on float64 twins of its tensors. The model itself
  /// only ever meets tensors of its own types, so nothing that it caches is spoilt.
  Recorder(const loom_watch* watch, const at::Tensor& input, bool in_float64)
      : input_(input), in_float64_(in_float64) {
    const loom_tensor described = storages.describe(input);
    loom_trace* trace = nullptr;
    check(loom_trace_begin(watch, &described, read, this, &trace));
    trace_.reset(trace);
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  std::vector<at::Tensor> run(const Forward& forward) {
    // Never destroyed, since a static watch records once more as it closes.
    [[maybe_unused]] static const torch::Library* const registration = [] {
      auto* library = new torch::Library(torch::Library::IMPL, "_", key, __FILE__, __LINE__);
      library->fallback(torch::CppFunction::makeFromBoxedFunction<&hook>());
      return library;
    }();
    const at::NoGradGuard no_gradients;
    const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
    const c10::impl::IncludeDispatchKeyGuard hooked(key);
    const Activation activation(this);
    std::vector<at::Tensor> outputs = forward(input_);
    if (refusal) throw WatchError(*refusal);
    return outputs;
  }

  Owned<loom_network> finish(const std::vector<at::Tensor>& outputs, const Names& names) {
    for (const std::string& name : names.outputs) check(loom_trace_name_output(trace_.get(), name.c_str()));
    for (const auto& [name, tensor] : names.weights) {
      if (!storages.has_seen(tensor)) continue;
      const loom_tensor weight = storages.describe(tensor);
      check(loom_trace_name(trace_.get(), &weight, name.c_str()));
    }
    const std::vector<loom_tensor> described = storages.describe(outputs);
    loom_network* network = nullptr;
    check(loom_trace_end(trace_.get(), described.data(), described.size(), &network));
    return Owned<loom_network>(network);
  }

  /// Whether this thread is inside a recorded forward pass.
  static bool is_recording() { return active() != nullptr; }

  Storages storages;
  /// Kept in case the model, or TorchScript's interpreter, catches it.
  std::optional<WatchError> refusal;
  /// Where a pass failed: the call that the model made, if that was taken apart into others.
  std::string outer_op;
  /// The type and device of the last weights that differed from the input's.
  std::optional<at::TensorOptions> other_options;

 private:
  static constexpr c10::DispatchKey key = c10::DispatchKey::TESTING_ONLY_GenericMode;

  static Recorder*& active() {
    static thread_local Recorder* recorder = nullptr;
    return recorder;
  }

  struct Activation {
    explicit Activation(Recorder* recorder) : outer(std::exchange(active(), recorder)) {}
    ~Activation() { active() = outer; }
    Activation(const Activation&) = delete;
    Activation& operator=(const Activation&) = delete;
    Recorder* outer;
  };

  static int read(void* context, std::uint64_t storage, std::int64_t offset, std::int64_t count, double* to) {
    try {
      const at::Tensor values =
          to_host(static_cast<Recorder*>(context)->storages.flat(storage).narrow(0, offset, count))
              .to(at::kDouble);
      std::copy_n(values.const_data_ptr<double>(), count, to);
      return 0;
    } catch (const std::exception&) {
      return 1;
    }
  }

  static void hook(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
    Recorder& self = *active();
    constexpr auto composite = c10::DispatchKey::CompositeImplicitAutograd;
    if (!op.hasKernelForDispatchKey(composite)) {
      const c10::impl::ExcludeDispatchKeyGuard unhooked(key);
      try {
        return self.record(op, *stack);
      } catch (const WatchError& error) {
        self.refusal = error;
        throw;
      }
    }
    // Its parts come back here, so the core sees the same few ops as it does from Python.
    const bool outermost = self.outer_op.empty();
    if (outermost) self.outer_op = op.schema().name();
    op.callBoxedForDispatchKey(composite, *stack);
    if (outermost) self.outer_op.clear();
  }

  struct Argument {
    std::vector<double> numbers;
    std::vector<loom_tensor> tensors;
  };

  Argument convert(const c10::IValue& value) {
    Argument argument;
    for (const at::Tensor& tensor : tensors_in(value)) {
      if (tensor.defined() && tensor.unsafeGetTensorImpl()->is_wrapped_number()) {
        argument.numbers.push_back(tensor.item<double>());
        continue;
      }
      argument.tensors.push_back(storages.describe(tensor));
      if (tensor.defined() && tensor.dim() > 0 && tensor.is_floating_point() &&
          !tensor.options().type_equal(input_.options())) {
        other_options = at::TensorOptions(tensor.dtype()).device(tensor.device());
      }
    }
    for (const c10::IValue& item : value.isList() ? value.toListRef() : c10::ArrayRef(value)) {
      if (item.isScalar()) argument.numbers.push_back(item.toScalar().toDouble());
    }
    return argument;
  }

  static bool is_written(const c10::Argument& declared) {
    return declared.alias_info() != nullptr && declared.alias_info()->isWrite();
  }

  /// Returns whether the graph computes the call.
  bool report(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> values) {
    std::vector<Argument> converted(values.size());
    std::vector<loom_arg> args;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const c10::Argument& declared = op.schema().arguments()[i];
      const Argument& argument = converted[i] = convert(values[i]);
      args.push_back({declared.name().c_str(),
                      values[i].isString() ? values[i].toStringRef().c_str() : nullptr,
                      argument.numbers.data(), argument.numbers.size(), argument.tensors.data(),
                      argument.tensors.size(), static_cast<int>(is_written(declared))});
    }
    const std::string& name = op.schema().name();
    int computes = 0;
    check(loom_trace_call(trace_.get(), name.c_str() + (name.compare(0, 6, "aten::") == 0 ? 6 : 0),
                          args.data(), args.size(),
                          static_cast<int>(op.hasTag(at::Tag::nondeterministic_seeded)), &computes));
    return computes != 0;
  }

  c10::IValue widened(const c10::Argument& declared, const c10::IValue& value) {
    if (value.isTensor()) return storages.twin(value.toTensor());
    if (declared.name() == "dtype" && value.isInt() && at::isFloatingType(value.toScalarType()))
      return at::kDouble;
    if (declared.name() == "half_to_float") return false;
    if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
    c10::impl::GenericList list = value.toList().copy();
    for (std::size_t i = 0; i < list.size(); ++i) list.set(i, widened(declared, list.get(i)));
    return list;
  }

  static std::vector<at::Tensor> results_of(const c10::OperatorHandle& op, const torch::jit::Stack& stack) {
    std::vector<at::Tensor> results;
    for (const c10::IValue& value : torch::jit::last(stack, op.schema().returns().size())) {
      for (const at::Tensor& tensor : tensors_in(value)) results.push_back(tensor);
    }
    return results;
  }

  void record(const c10::OperatorHandle& op, torch::jit::Stack& stack) {
    const auto values = torch::jit::last(stack, op.schema().arguments().size());
    const bool twinned = report(op, values) && in_float64_;
    torch::jit::Stack wide;
    if (twinned) {
      for (std::size_t i = 0; i < values.size(); ++i)
        wide.push_back(widened(op.schema().arguments()[i], values[i]));
      op.callBoxed(wide);
    }

    op.callBoxed(stack);
    const std::vector<at::Tensor> results = results_of(op, stack);
    const std::vector<loom_tensor> described = storages.describe(results);
    check(loom_trace_results(trace_.get(), described.data(), described.size()));

    const std::vector<at::Tensor> wide_results = twinned ? results_of(op, wide) : std::vector<at::Tensor>();
    for (std::size_t i = 0; i < std::min(results.size(), wide_results.size()); ++i) {
      if (results[i].sizes() == wide_results[i].sizes()) storages.twin(results[i]).copy_(wide_results[i]);
    }
    if (!twinned && op.schema().is_mutable()) {
      for (const at::Tensor& result : results) storages.forget_twin(result);
    }
  }

  at::Tensor input_;
  bool in_float64_;
  Owned<loom_trace> trace_;
};

}  // namespace loom::detail
