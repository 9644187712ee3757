#include "renderer/opencl/compute.hpp"

#include <thread>

#include "schema/error.hpp"

namespace loom {
namespace {

cl::Program compiled(const cl::Program& program, const Device& device) {
  try {
    program.build({device.handle}, "-cl-std=CL1.2 -w");
  } catch (const cl::BuildError&) {
    fail(Fault::Unavailable, "the kernel did not build: {}",
         program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.handle));
  }
  return program;
}

}  // namespace

Compute::Compute(Device chosen, std::span<const cl_context_properties> gl_properties)
    : device(std::move(chosen)),
      context(device.handle, gl_properties.empty() ? nullptr : gl_properties.data()),
      queue(context, device.handle, CL_QUEUE_PROFILING_ENABLE),
      sharing(!gl_properties.empty()) {}

Compute Compute::with_own_queue() const {
  Compute copy = *this;
  copy.queue = cl::CommandQueue(context, device.handle, CL_QUEUE_PROFILING_ENABLE);
  return copy;
}

cl::Program Compute::build(const std::string& source) const {
  return compiled(cl::Program(context, source), device);
}

cl::Program Compute::build(const KernelSource& source) const {
  cl::Program program = build(source.text);
  if (source.backend != Backend::wgmma) return program;
  const auto binary = program.getInfo<CL_PROGRAM_BINARIES>().front();
  const std::string ptx = retarget_for_hopper({binary.begin(), binary.end()});
  const cl::Program::Binaries retargeted(
      1, cl::vector<unsigned char>(ptx.c_str(), ptx.c_str() + ptx.size() + 1));
  return compiled(cl::Program(context, {device.handle}, retargeted), device);
}

double Compute::wait(const cl::Event& event) const {
  // NVIDIA's own wait spins a whole core.
  queue.flush();
  while (device.gpu && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
    std::this_thread::sleep_for(std::chrono::microseconds(30));
  }
  event.wait();
  const cl_ulong nanoseconds = event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                               event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  return static_cast<double>(nanoseconds) / 1e6;
}

void Compute::fit(cl::Buffer& buffer, std::size_t bytes, cl_mem_flags flags) const {
  const std::size_t held = buffer() == nullptr ? 0 : buffer.getInfo<CL_MEM_SIZE>();
  if (held >= bytes && held <= 4 * bytes) return;
  buffer = cl::Buffer();
  buffer = cl::Buffer(context, flags, bytes);
}

}  // namespace loom
