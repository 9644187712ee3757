#include "renderer/window/input.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>

namespace loom {
namespace {

struct Key {
  int code;
  /// As commands know it, unless it types a character.
  std::string_view name;
  /// For text fields.
  ImGuiKey editing = ImGuiKey_None;
};

constexpr std::array keys{Key{GLFW_KEY_ESCAPE, "Esc", ImGuiKey_Escape},
                          Key{GLFW_KEY_TAB, "Tab", ImGuiKey_Tab},
                          Key{GLFW_KEY_SPACE, "Space"},
                          Key{GLFW_KEY_BACKSPACE, "Backspace", ImGuiKey_Backspace},
                          Key{GLFW_KEY_LEFT, "Left", ImGuiKey_LeftArrow},
                          Key{GLFW_KEY_RIGHT, "Right", ImGuiKey_RightArrow},
                          Key{GLFW_KEY_UP, "Up"},
                          Key{GLFW_KEY_DOWN, "Down"},
                          Key{GLFW_KEY_PAGE_UP, "PgUp"},
                          Key{GLFW_KEY_PAGE_DOWN, "PgDn"},
                          Key{GLFW_KEY_HOME, "Home", ImGuiKey_Home},
                          Key{GLFW_KEY_END, "End", ImGuiKey_End},
                          Key{GLFW_KEY_F1, "F1"},
                          Key{GLFW_KEY_F2, "F2"},
                          Key{GLFW_KEY_F3, "F3"},
                          Key{GLFW_KEY_F4, "F4"},
                          Key{GLFW_KEY_ENTER, "", ImGuiKey_Enter},
                          Key{GLFW_KEY_KP_ENTER, "", ImGuiKey_KeypadEnter},
                          Key{GLFW_KEY_DELETE, "", ImGuiKey_Delete},
                          Key{GLFW_KEY_A, "", ImGuiKey_A}};

void post(GLFWwindow* window, std::function<void(ImGuiIO&)> event) {
  controls_of(window).post([&](Inbox& inbox) { inbox.input.push_back(std::move(event)); });
}

void post_key(GLFWwindow* window, std::string name) {
  // "+" needs Shift on many keyboards.
  if (name.ends_with('=')) name.back() = '+';
  controls_of(window).post([&](Inbox& inbox) { inbox.keys.push_back(std::move(name)); });
}

void post_modifiers(GLFWwindow* window, int modifiers) {
  post(window, [modifiers](ImGuiIO& io) {
    io.AddKeyEvent(ImGuiMod_Ctrl, (modifiers & GLFW_MOD_CONTROL) != 0);
    io.AddKeyEvent(ImGuiMod_Shift, (modifiers & GLFW_MOD_SHIFT) != 0);
  });
}

void on_key(GLFWwindow* window, int code, int scancode, int action, int modifiers) {
  if (code == GLFW_KEY_F12) controls_of(window).stop();
  const auto* key = std::ranges::find(keys, code, &Key::code);
  const bool down = action != GLFW_RELEASE;
  // X11 gives the modifiers as they were before the key itself.
  if (code == GLFW_KEY_LEFT_CONTROL || code == GLFW_KEY_RIGHT_CONTROL)
    modifiers = down ? modifiers | GLFW_MOD_CONTROL : modifiers & ~GLFW_MOD_CONTROL;
  post_modifiers(window, modifiers);
  if (key != keys.end() && key->editing != ImGuiKey_None) {
    post(window, [editing = key->editing, down](ImGuiIO& io) {
      // Outside a field, Tab is ours.
      io.AddKeyEvent(editing, down && (editing != ImGuiKey_Tab || io.WantTextInput));
    });
  }
  // A held Esc must not go on from closing the help to quitting.
  if (!down || (modifiers & (GLFW_MOD_ALT | GLFW_MOD_SUPER)) != 0 ||
      (code == GLFW_KEY_ESCAPE && action == GLFW_REPEAT))
    return;
  if ((modifiers & GLFW_MOD_CONTROL) != 0) {
    if (const char* character = glfwGetKeyName(code, scancode))
      post_key(window, std::string("Ctrl+") + character);
  } else if (key != keys.end() && !key->name.empty()) {
    post_key(window, std::format("{}{}", (modifiers & GLFW_MOD_SHIFT) != 0 ? "Shift+" : "", key->name));
  }
}

void on_character(GLFWwindow* window, unsigned character) {
  post(window, [character](ImGuiIO& io) { io.AddInputCharacter(character); });
  if (character > ' ' && character < 127) post_key(window, std::string(1, static_cast<char>(character)));
}

void on_pointer(GLFWwindow* window, double x, double y) {
  // Wayland counts the pointer in larger units than pixels.
  int units = 0;
  int pixels = 0;
  glfwGetWindowSize(window, &units, nullptr);
  glfwGetFramebufferSize(window, &pixels, nullptr);
  const double scale = static_cast<double>(pixels) / std::max(units, 1);
  post(window, [=](ImGuiIO& io) {
    io.AddMousePosEvent(static_cast<float>(x * scale), static_cast<float>(y * scale));
  });
}

}  // namespace

Controls& controls_of(GLFWwindow* window) {
  return *static_cast<Controls*>(glfwGetWindowUserPointer(window));
}

void forward_input(GLFWwindow* window) {
  glfwSetKeyCallback(window, on_key);
  glfwSetCharCallback(window, on_character);
  glfwSetCursorPosCallback(window, on_pointer);
  glfwSetCursorEnterCallback(window, [](GLFWwindow* from, int entered) {
    if (entered == GLFW_FALSE) post(from, [](ImGuiIO& io) { io.AddMousePosEvent(-FLT_MAX, -FLT_MAX); });
  });
  glfwSetMouseButtonCallback(window, [](GLFWwindow* from, int button, int action, int modifiers) {
    post_modifiers(from, modifiers);
    if (button < ImGuiMouseButton_COUNT)
      post(from, [=](ImGuiIO& io) { io.AddMouseButtonEvent(button, action == GLFW_PRESS); });
  });
  glfwSetScrollCallback(window, [](GLFWwindow* from, double x, double y) {
    post(from, [=](ImGuiIO& io) { io.AddMouseWheelEvent(static_cast<float>(x), static_cast<float>(y)); });
  });
}

}  // namespace loom
