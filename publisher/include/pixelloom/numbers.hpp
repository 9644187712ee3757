#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>

#include <algorithm>
#include <iterator>
#include <type_traits>
#include <vector>

#include "pixelloom/detail/core.hpp"

namespace loom {

/// An argument that may be a tensor on any device, a list in braces, or an array or container, nested or not.
class Numbers {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Numbers() = default;
  Numbers(at::Tensor tensor) : tensor_(std::move(tensor)) {}
  Numbers(std::initializer_list<double> list) { append(list, 0); }
  Numbers(std::initializer_list<std::vector<double>> rows) { append(rows, 0); }
  template <class Range, class = decltype(std::begin(std::declval<const Range&>()))>
  Numbers(const Range& range) {
    append(range, 0);
  }
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] bool is_given() const { return tensor_.defined() || !shape_.empty(); }

  /// Empty if nothing was given.
  [[nodiscard]] at::Tensor tensor() const {
    if (tensor_.defined()) return tensor_.detach();
    if (ragged_) throw WatchError(LOOM_INVALID, "the rows differ in length");
    if (shape_.empty()) return at::empty({0}, at::kDouble);
    const at::Tensor result = at::empty(shape_, at::kDouble);
    std::copy(values_.begin(), values_.end(), result.data_ptr<double>());
    return bytes_ ? result.to(at::kByte) : result;
  }

 private:
  template <class Item>
  void append(const Item& item, [[maybe_unused]] std::size_t depth) {
    if constexpr (std::is_arithmetic_v<Item>) {
      bytes_ = std::is_same_v<Item, std::uint8_t>;
      values_.push_back(static_cast<double>(item));
    } else {
      const std::int64_t size = std::distance(std::begin(item), std::end(item));
      if (depth == shape_.size()) shape_.push_back(size);
      ragged_ = ragged_ || shape_[depth] != size;
      for (const auto& part : item) append(part, depth + 1);
    }
  }

  at::Tensor tensor_;
  std::vector<std::int64_t> shape_;
  std::vector<double> values_;
  bool bytes_ = false;
  bool ragged_ = false;
};

}  // namespace loom
