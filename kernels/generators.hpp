#pragma once

#include "kernels/kernel.hpp"

namespace loom {

std::optional<KernelSource> generate_fp32(const Graph& plan, Backend backend, const DeviceTraits& device);
std::optional<KernelSource> generate_tensor(const Graph& plan, Backend backend);

}  // namespace loom
