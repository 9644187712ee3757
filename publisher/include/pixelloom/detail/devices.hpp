// Moves tensors to and from an accelerator without waiting on the trainer's stream. It needs no CUDA headers.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <chrono>
#include <thread>

#include "pixelloom/detail/core.hpp"

namespace loom::detail {

inline c10::Stream current_stream(c10::Device device) {
  return c10::impl::VirtualGuardImpl(device.type()).getStream(device);
}

/// From the high-priority pool, whose streams trainers seldom take.
inline c10::Stream side_stream(c10::Device device) {
  return device.is_cpu() ? current_stream(device)
                         : c10::impl::VirtualGuardImpl(device.type()).getStreamFromGlobalPool(device, true);
}

/// Marks the work queued so far on a device's current stream.
class Fence {
 public:
  explicit Fence(c10::Device device) : event_(device.type()) {
    if (!device.is_cpu()) event_.record(current_stream(device));
  }

  void wait() const {
    while (event_.was_marked_for_recording() && !event_.query())
      std::this_thread::sleep_for(std::chrono::microseconds(50));
  }

 private:
  c10::Event event_;
};

/// Waits for the current stream alone.
inline at::Tensor to_host(const at::Tensor& tensor) {
  if (tensor.is_cpu()) return tensor.contiguous();
  at::Tensor host = at::empty(tensor.sizes(), at::TensorOptions(tensor.dtype()).pinned_memory(true));
  host.copy_(tensor, true);
  Fence(tensor.device()).wait();
  return host;
}

/// Waits for none of the trainer's work, so whatever writes the tensor must have finished.
inline at::Tensor fetched(const at::Tensor& tensor) {
  if (tensor.is_cpu()) return tensor.contiguous();
  const c10::StreamGuard stream(side_stream(tensor.device()));
  return to_host(tensor);
}

inline loom_array array_of(const at::Tensor& host) {
  return {host.const_data_ptr(), static_cast<std::size_t>(host.numel()), type_of(host.scalar_type())};
}

}  // namespace loom::detail
