#pragma once

#include "pixelloom/detail/capture.hpp"

namespace loom::detail {

/// A call of features, points or target.
struct Note {
  enum class Kind : std::uint8_t { features, points, target };

  /// Whatever writes the tensors must have finished.
  void deliver(loom_watch* watch) const {
    std::vector<at::Tensor> hosts;
    std::vector<loom_dense> dense;
    dense.reserve(tensors.size());
    for (const at::Tensor& tensor : tensors) {
      const at::Tensor& host = hosts.emplace_back(fetched(tensor));
      dense.push_back(
          {host.const_data_ptr(), type_of(host.scalar_type()), host.sizes().data(), host.sizes().size()});
    }
    const loom_array values = array_of(hosts[0]);
    switch (kind) {
      case Kind::features: loom_features(watch, &values); break;
      case Kind::points: loom_points(watch, dense.data(), dense.size() > 1 ? &dense[1] : nullptr); break;
      case Kind::target: loom_target(watch, capture->network.get(), dense.data()); break;
    }
  }

  Kind kind;
  std::shared_ptr<const Capture> capture;
  /// The values, then any labels.
  std::vector<at::Tensor> tensors;
};

}  // namespace loom::detail
