#pragma once

#include <ATen/core/ivalue.h>

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "pixelloom/detail/devices.hpp"

namespace loom::detail {

/// Numbers the storages that a forward pass touches, and keeps them alive so that no address comes twice.
class Storages {
 public:
  struct Seen {
    /// The first tensor that showed it, which is the parameter itself for one of the model's.
    at::Tensor tensor;
    c10::Storage storage;
    at::TensorOptions options;
    /// A float64 copy that the checking pass computes with.
    at::Tensor twin;
  };

  std::uint64_t number(const at::Tensor& tensor) {
    if (!tensor.has_storage() || tensor.is_meta())
      throw WatchError(LOOM_UNSUPPORTED, "sparse and meta tensors are not supported");
    const auto [place, is_new] = numbers_.try_emplace(tensor.storage().unsafeGetStorageImpl(), seen_.size());
    if (is_new) seen_.push_back({tensor, tensor.storage(), tensor.options(), {}});
    return place->second;
  }

  [[nodiscard]] bool has_seen(const at::Tensor& tensor) const {
    if (!tensor.defined() || !tensor.has_storage()) return false;
    // NOLINTNEXTLINE(readability-container-contains): this is C++17
    return numbers_.count(tensor.storage().unsafeGetStorageImpl()) != 0;
  }

  loom_tensor describe(const at::Tensor& tensor) {
    loom_tensor result{};
    result.rank = -1;
    if (!tensor.defined()) return result;
    result = {number(tensor),
              tensor.storage_offset(),
              type_of(tensor.scalar_type()),
              static_cast<std::int32_t>(tensor.dim()),
              {},
              {}};
    const auto rank = std::min<std::int64_t>(tensor.dim(), LOOM_MAX_RANK);
    std::copy_n(tensor.sizes().begin(), rank, result.sizes);
    std::copy_n(tensor.strides().begin(), rank, result.strides);
    return result;
  }

  std::vector<loom_tensor> describe(const std::vector<at::Tensor>& tensors) {
    std::vector<loom_tensor> result;
    result.reserve(tensors.size());
    for (const at::Tensor& tensor : tensors) result.push_back(describe(tensor));
    return result;
  }

  /// All of a storage, in one dimension.
  [[nodiscard]] at::Tensor flat(std::uint64_t number) const {
    return at::empty({0}, seen_[number].options).set_(seen_[number].storage);
  }

  const at::Tensor& flat_twin(std::uint64_t number) {
    at::Tensor& twin = seen_[number].twin;
    if (twin.defined()) return twin;
    const at::Tensor real = flat(number);
    twin = real.to(real.is_floating_point() ? at::kDouble : real.scalar_type(), false, true);
    return twin;
  }

  at::Tensor twin(const at::Tensor& tensor) {
    if (!tensor.defined() || tensor.unsafeGetTensorImpl()->is_wrapped_number()) return tensor;
    return flat_twin(number(tensor)).as_strided(tensor.sizes(), tensor.strides(), tensor.storage_offset());
  }

  void forget_twin(const at::Tensor& tensor) { seen_[number(tensor)].twin.reset(); }
  [[nodiscard]] const std::vector<Seen>& seen() const { return seen_; }

 private:
  std::unordered_map<const c10::StorageImpl*, std::uint64_t> numbers_;
  std::vector<Seen> seen_;
};

/// The tensors in an argument or a result, with an undefined one for each None in a list.
inline std::vector<at::Tensor> tensors_in(const c10::IValue& value) {
  std::vector<at::Tensor> tensors;
  if (value.isTensor() && value.toTensor().defined()) tensors.push_back(value.toTensor());
  if (value.isTensorList() || value.isOptionalTensorList()) {
    for (const c10::IValue& item : value.toListRef())
      tensors.push_back(item.isTensor() ? item.toTensor() : at::Tensor());
  }
  return tensors;
}

}  // namespace loom::detail
