#pragma once

#include "renderer/controls.hpp"

struct GLFWwindow;

namespace loom {

/// The window's user pointer.
Controls& controls_of(GLFWwindow* window);

/// Passes the mouse and the keyboard on to the render thread. Dear ImGui's own GLFW back end would need both
/// to be one thread.
void forward_input(GLFWwindow* window);

}  // namespace loom
