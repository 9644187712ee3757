#pragma once

#include <ATen/ops/linalg_vector_norm.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>
#include <c10/core/InferenceMode.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

namespace loom::detail {

/// Keeps the first broken weights and those before them on their device, with no need to ask it anything.
/// Publishes take turns at two slots, and the device stops writing once either holds a NaN or an infinity.
class Latch {
 public:
  struct Kept {
    /// This publish's copies, if it turns out to be the first broken one or the one before.
    std::vector<at::Tensor> copies;
    /// One boolean: whether all were finite up to this one. Undefined if they lie on several devices.
    at::Tensor finite;
  };

  Kept keep(const std::vector<at::Tensor>& copies) {
    const auto is_elsewhere = [&](const at::Tensor& copy) { return copy.device() != copies[0].device(); };
    if (copies.empty() || std::any_of(copies.begin(), copies.end(), is_elsewhere)) return {};
    const auto fits = [](const at::Tensor& copy, const at::Tensor& pair) {
      return copy.device() == pair.device() && copy.dtype() == pair.dtype() &&
             2 * copy.numel() == pair.numel();
    };
    if (!std::equal(copies.begin(), copies.end(), pairs_.begin(), pairs_.end(), fits)) make_room(copies);

    Kept kept;
    turn_ = 1 - turn_;
    for (std::size_t i = 0; i < copies.size(); ++i) {
      at::Tensor& slot =
          kept.copies.emplace_back(pairs_[i].narrow(0, turn_ * copies[i].numel(), copies[i].numel()));
      at::where_out(slot, finite_, copies[i], slot);
      if (!slot.is_floating_point()) continue;
      const at::Tensor peak = at::linalg_vector_norm(pairs_[i], INFINITY, 0, true);
      // They travel as float32.
      const at::Tensor finite = slot.scalar_type() == at::kDouble ? peak.le(FLT_MAX) : peak.lt(INFINITY);
      kept.finite = kept.finite.defined() ? kept.finite.logical_and(finite) : finite;
    }
    if (kept.finite.defined()) finite_ = kept.finite;
    return kept;
  }

 private:
  void make_room(const std::vector<at::Tensor>& copies) {
    const c10::InferenceMode writable_later(false);
    pairs_.clear();
    for (const at::Tensor& copy : copies) pairs_.push_back(at::zeros({2 * copy.numel()}, copy.options()));
    finite_ = at::ones({1}, copies[0].options().dtype(at::kBool));
  }

  /// For each copy, its two slots end to end.
  std::vector<at::Tensor> pairs_;
  at::Tensor finite_;
  std::int64_t turn_ = 0;
};

}  // namespace loom::detail
