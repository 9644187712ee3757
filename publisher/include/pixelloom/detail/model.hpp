#pragma once

#include <torch/nn/module.h>

#include <tuple>
#include <type_traits>

#include "pixelloom/detail/recorder.hpp"

namespace loom::detail {

inline void append_outputs(std::vector<at::Tensor>& to, const at::Tensor& output) { to.push_back(output); }
inline void append_outputs(std::vector<at::Tensor>& to, const std::vector<at::Tensor>& outputs) {
  to.insert(to.end(), outputs.begin(), outputs.end());
}

template <class Tuple, std::size_t = std::tuple_size<Tuple>::value>
void append_outputs(std::vector<at::Tensor>& to, const Tuple& outputs) {
  std::apply([&](const auto&... each) { (append_outputs(to, each), ...); }, outputs);
}

/// A module or a callable, behind one interface.
class Model {
 public:
  template <class T>
  static Model of(T&& model) {
    using Plain = std::decay_t<T>;
    if constexpr (std::is_same_v<Plain, Model>) {
      return std::forward<T>(model);
    } else if constexpr (torch::detail::is_module_holder<Plain>::value) {
      return of(model.ptr());
    } else if constexpr (std::is_base_of_v<torch::nn::Module, Plain>) {
      static_assert(std::is_lvalue_reference_v<T>, "the module must outlive the watch");
      return of(std::shared_ptr<Plain>(&model, [](Plain*) {}));
    } else if constexpr (std::is_convertible_v<Plain, std::shared_ptr<torch::nn::Module>>) {
      return {[model](const at::Tensor& x) { return model->forward(x); }, model};
    } else {
      return {std::forward<T>(model), nullptr};
    }
  }

  /// Runs in inference mode, and leaves each module in the mode that it had.
  std::vector<at::Tensor> operator()(const at::Tensor& input) const {
    if (!module_) return forward_(input);
    std::vector<std::pair<std::shared_ptr<torch::nn::Module>, bool>> modes{{module_, module_->is_training()}};
    for (const auto& child : module_->modules(false)) modes.emplace_back(child, child->is_training());
    const std::shared_ptr<void> restore(nullptr, [&](void*) {
      for (const auto& [module, training] : modes) {
        if (module->is_training() != training) module->train(training);
      }
    });
    module_->eval();
    return forward_(input);
  }

  /// The first weight matrix, which suggests the number, type and device of the inputs.
  [[nodiscard]] at::Tensor first_matrix() const {
    for (const at::Tensor& parameter : module_ ? module_->parameters() : std::vector<at::Tensor>()) {
      if (parameter.dim() >= 2) return parameter;
    }
    return {};
  }

  /// In place of the module's own names.
  void set_names(Names names) { names_ = std::move(names); }

  [[nodiscard]] Names names() const {
    if (names_ || !module_) return names_.value_or(Names{});
    Names own{module_->named_parameters().pairs(), {}};
    for (const auto& buffer : module_->named_buffers()) own.weights.push_back(buffer.pair());
    return own;
  }

  /// Names the module whose tensors the pass met last. LibTorch does not say which one is running.
  [[nodiscard]] std::string locate(const Storages& storages) const {
    if (!module_) return {};
    const auto modules = module_->named_modules("", false);
    for (std::size_t i = storages.seen().size(); i-- > 0;) {
      const auto is_it = [&](const at::Tensor& tensor) {
        return tensor.defined() && tensor.is_same(storages.seen()[i].tensor);
      };
      for (const auto& item : modules) {
        for (const auto& tensors : {item.value()->parameters(false), item.value()->buffers(false)}) {
          if (std::any_of(tensors.begin(), tensors.end(), is_it))
            return "in or after module '" + item.key() + "' (" + item.value()->name() + ")";
        }
      }
    }
    return "in " + module_->name();
  }

 private:
  template <class Callable>
  Model(Callable callable, std::shared_ptr<torch::nn::Module> module)
      : forward_([callable = std::move(callable)](const at::Tensor& input) mutable {
          std::vector<at::Tensor> outputs;
          append_outputs(outputs, callable(input));
          return outputs;
        }),
        module_(std::move(module)) {}

  Forward forward_;
  std::shared_ptr<torch::nn::Module> module_;
  std::optional<Names> names_;
};

}  // namespace loom::detail
