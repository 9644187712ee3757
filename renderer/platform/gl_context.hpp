// What the window system decides about the GL context.
#pragma once

#include <vector>

#include "renderer/opencl/cl.hpp"

namespace loom {

/// Call before glfwInit().
void prefer_window_system();

/// The OpenCL context properties that name the current GL context, without the platform or the final 0.
std::vector<cl_context_properties> gl_context_properties();

}  // namespace loom
