#pragma once

#include "renderer/opencl/devices.hpp"

namespace loom {

/// A context on one device, with an in-order queue that times its commands. Copies share both.
struct Compute {
  /// With `gl_properties`, the context shares objects with that GL context.
  explicit Compute(Device chosen, std::span<const cl_context_properties> gl_properties = {});

  /// The same context with a queue of its own, for another thread.
  [[nodiscard]] Compute with_own_queue() const;

  /// Throws an Error with the compiler's log.
  [[nodiscard]] cl::Program build(const std::string& source) const;
  [[nodiscard]] cl::Program build(const KernelSource& source) const;

  /// Waits without spinning, and returns how long the command ran, in milliseconds.
  double wait(const cl::Event& event) const;  // NOLINT(modernize-use-nodiscard)

  template <class T>
  [[nodiscard]] std::vector<T> read(const cl::Buffer& buffer, std::size_t count) const {
    std::vector<T> values(count);
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(T), values.data());
    return values;
  }

  /// Replaces a buffer that is missing, too small or far too large.
  void fit(cl::Buffer& buffer, std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const;

  Device device;
  cl::Context context;
  cl::CommandQueue queue;
  bool sharing;
};

}  // namespace loom
