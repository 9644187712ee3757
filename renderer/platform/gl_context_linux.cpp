// First, because X11 defines macros such as None.
#include "renderer/platform/gl_context.hpp"

#include <GL/glx.h>
#include <GLFW/glfw3.h>

#include <cstdlib>

namespace loom {

void prefer_window_system() {
  // Drivers share with OpenCL under GLX, which XWayland offers too.
  if (const char* display = std::getenv("DISPLAY"); display != nullptr && *display != 0) {
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
  }
}

std::vector<cl_context_properties> gl_context_properties() {
  // Calling GLX directly also links it, and ROCm and rusticl look its symbols up in the process.
  if (glXGetCurrentContext() == nullptr) return {};
  return {CL_GL_CONTEXT_KHR, reinterpret_cast<cl_context_properties>(glXGetCurrentContext()),
          CL_GLX_DISPLAY_KHR, reinterpret_cast<cl_context_properties>(glXGetCurrentDisplay())};
}

}  // namespace loom
