#pragma once

#include <ATen/ops/cat.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "pixelloom/detail/devices.hpp"

namespace loom::detail {

/// A copy of some one-dimensional tensors, at the cost of one kernel for each device and type.
class Bundle {
 public:
  /// The copies are queued behind the trainer's work. With `fetch` they come to the host instead, and
  /// whatever writes the pieces must have finished.
  explicit Bundle(const std::vector<at::Tensor>& pieces, bool fetch = false) {
    std::vector<std::vector<at::Tensor>> groups;
    for (const at::Tensor& piece : pieces) {
      auto group = std::find_if(groups.begin(), groups.end(), [&](const auto& each) {
        return each[0].device() == piece.device() && each[0].dtype() == piece.dtype();
      });
      if (group == groups.end()) group = groups.emplace(group);
      group->push_back(piece);
      places_.emplace_back(group - groups.begin(), piece.numel());
    }
    for (const auto& group : groups) {
      std::optional<c10::StreamGuard> stream;
      if (fetch) stream.emplace(side_stream(group[0].device()));
      copies.push_back(at::cat(group));
      if (fetch) copies.back() = to_host(copies.back());
    }
  }

  /// The pieces again, as views of the copies.
  [[nodiscard]] std::vector<at::Tensor> pieces() const {
    std::vector<std::int64_t> used(copies.size());
    std::vector<at::Tensor> result;
    result.reserve(places_.size());
    for (const auto& [group, count] : places_)
      result.push_back(copies[group].narrow(0, std::exchange(used[group], used[group] + count), count));
    return result;
  }

  std::vector<at::Tensor> copies;

 private:
  /// The copy and the length of each piece.
  std::vector<std::pair<std::size_t, std::int64_t>> places_;
};

}  // namespace loom::detail
