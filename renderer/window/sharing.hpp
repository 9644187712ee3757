#pragma once

#include "renderer/opencl/compute.hpp"

namespace loom {

/// A context that shares with the current GL context if the device can, and a plain one otherwise.
Compute connect_to_gl(const Device& device);

}  // namespace loom
