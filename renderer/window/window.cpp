#include "renderer/window/window.hpp"

#include <GLFW/glfw3.h>

#include "renderer/platform/gl_context.hpp"
#include "schema/error.hpp"

namespace loom {
namespace {

[[noreturn]] void fail_to_open(std::string_view what) {
  const char* reason = "no reason was given";
  glfwGetError(&reason);
  fail(Fault::Unavailable, "cannot open {} ({}); run on a desktop with OpenGL 3.3, or pass --headless", what,
       reason == nullptr ? "" : reason);
}

Controls& controls_of(GLFWwindow* window) {
  return *static_cast<Controls*>(glfwGetWindowUserPointer(window));
}

void on_key(GLFWwindow* window, int key, int /*scancode*/, int action, int modifiers) {
  if (action != GLFW_PRESS) return;
  Controls& controls = controls_of(window);
  if (key == GLFW_KEY_ESCAPE || key == GLFW_KEY_F12) controls.stop();
  if ((modifiers & (GLFW_MOD_ALT | GLFW_MOD_CONTROL | GLFW_MOD_SUPER)) != 0) return;
  if (key == GLFW_KEY_TAB) controls.post([](Inbox& inbox) { ++inbox.stream_steps; });
  if (key == GLFW_KEY_V) controls.post([](Inbox& inbox) { ++inbox.view_steps; });
}

void on_geometry(GLFWwindow* window) {
  int width = 0;
  int height = 0;
  float scale = 1;
  if (glfwGetWindowAttrib(window, GLFW_ICONIFIED) == GLFW_FALSE)
    glfwGetFramebufferSize(window, &width, &height);
  glfwGetWindowContentScale(window, &scale, nullptr);
  controls_of(window).post([&](Inbox& inbox) {
    inbox.surface = Surface{{static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)}, scale};
  });
}

}  // namespace

Window::Library::Library() {
  prefer_window_system();
  if (glfwInit() == GLFW_FALSE) fail_to_open("the display");
}

Window::Library::~Library() { glfwTerminate(); }

Window::Window(Size size, Controls& controls) : controls_(controls) {
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  window_ = glfwCreateWindow(static_cast<int>(size.width), static_cast<int>(size.height), "Pixel Loom",
                             nullptr, nullptr);
  if (window_ == nullptr) fail_to_open("a window");

  glfwSetWindowUserPointer(window_, &controls);
  glfwSetKeyCallback(window_, on_key);
  glfwSetWindowCloseCallback(window_, [](GLFWwindow* window) { controls_of(window).stop(); });
  glfwSetWindowRefreshCallback(window_, on_geometry);
  glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* window, int, int) { on_geometry(window); });
  glfwSetWindowContentScaleCallback(window_, [](GLFWwindow* window, float, float) { on_geometry(window); });
  glfwSetWindowIconifyCallback(window_, [](GLFWwindow* window, int) { on_geometry(window); });
  on_geometry(window_);

  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  const GLFWvidmode* mode = monitor == nullptr ? nullptr : glfwGetVideoMode(monitor);
  if (mode != nullptr && mode->refreshRate > 0) frame_time_ = Seconds(1.0 / mode->refreshRate);
}

void Window::pump_events() {
  const std::stop_callback wake(controls_.stop_token(), glfwPostEmptyEvent);
  while (!controls_.stop_token().stop_requested()) glfwWaitEvents();
}

std::shared_ptr<void> Window::take_context() const {
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  return {window_, [](void*) { glfwMakeContextCurrent(nullptr); }};
}

void Window::swap_buffers() const { glfwSwapBuffers(window_); }

}  // namespace loom
