#pragma once

#include <mutex>

#include "renderer/opencl/compute.hpp"

namespace loom {

/// Buffers that come back when their last holder, on any thread, lets go. Allocating stalls some drivers.
class BufferPool {
 public:
  std::shared_ptr<const cl::Buffer> take(const Compute& compute, std::size_t bytes) {
    auto buffer = std::make_unique<cl::Buffer>();
    if (const std::scoped_lock lock(spares_->mutex); !spares_->buffers.empty()) {
      buffer = std::move(spares_->buffers.back());
      spares_->buffers.pop_back();
    }
    compute.fit(*buffer, bytes);
    return {buffer.release(), [spares = spares_](cl::Buffer* returned) {
              std::unique_ptr<cl::Buffer> owned(returned);
              const std::scoped_lock lock(spares->mutex);
              if (spares->buffers.size() < 2) spares->buffers.push_back(std::move(owned));
            }};
  }

 private:
  struct Spares {
    std::mutex mutex;
    std::vector<std::unique_ptr<cl::Buffer>> buffers;
  };
  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

}  // namespace loom
