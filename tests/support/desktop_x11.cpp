// First, because X11 defines macros such as None and Status.
#include "tests/support/desktop.hpp"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <X11/extensions/XTest.h>

#include <csignal>
#include <format>
#include <sstream>

namespace loom::test {

struct Desktop::Connection {
  Display* display;

  [[nodiscard]] std::vector<Window> windows() const {
    Window root = 0;
    Window parent = 0;
    Window* children = nullptr;
    unsigned count = 0;
    XQueryTree(display, DefaultRootWindow(display), &root, &parent, &children, &count);
    std::vector<Window> found;
    for (const Window child : std::span(children, count)) {
      char* title = nullptr;
      if (XFetchName(display, child, &title) != 0 && std::string_view(title) == "Pixel Loom")
        found.push_back(child);
      XFree(title);
    }
    XFree(children);
    return found;
  }

  [[nodiscard]] Window window() const { return windows().at(0); }
};

std::unique_ptr<Desktop> Desktop::open(Size screen) {
  if (const char* name = std::getenv("LOOM_TEST_DISPLAY")) return std::make_unique<Desktop>(nullptr, name);
  std::unique_ptr<Process> server;
  try {
    // It prints the number of a free display on a line of its own, among any warnings.
    server = std::make_unique<Process>(
        std::vector<std::string>{"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0",
                                 std::format("{}x{}x24", screen.width, screen.height)});
  } catch (const std::system_error&) {
    return nullptr;
  }
  std::string number;
  eventually([&] {
    std::istringstream lines(server->output());
    while (std::getline(lines, number) &&
           (number.empty() || number.find_first_not_of("0123456789") != std::string::npos))
      number.clear();
    return !number.empty() || !server->running();
  });
  if (number.empty()) throw std::runtime_error("Xvfb did not start: " + server->output());
  return std::make_unique<Desktop>(std::move(server), ":" + number);
}

Desktop::Desktop(std::unique_ptr<Process> server, const std::string& name)
    : server_(std::move(server)), name_(name), x_(std::make_unique<Connection>(XOpenDisplay(name.c_str()))) {
  if (x_->display == nullptr) throw std::runtime_error("cannot open display " + name);
  XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });  // Windows vanish while they are listed.
}

Desktop::~Desktop() {
  XCloseDisplay(x_->display);
  if (!server_) return;
  server_->signal(SIGTERM);  // So that it removes its lock file.
  eventually([&] { return !server_->running(); });
}

std::size_t Desktop::window_count() const { return x_->windows().size(); }

std::vector<std::uint8_t> Desktop::grab(Size size, Point corner) const {
  std::vector<std::uint8_t> pixels(size.pixels() * 4);
  XImage* image =
      XGetImage(x_->display, x_->window(), corner[0], corner[1], size.width, size.height, AllPlanes, ZPixmap);
  if (image == nullptr) return pixels;
  auto* to = pixels.data();
  for (int y = 0; y < image->height; ++y) {
    for (int x = 0; x < image->width; ++x) {
      const unsigned long pixel = XGetPixel(image, x, y) | 0xff000000;
      for (const int shift : {16, 8, 0, 24}) *to++ = static_cast<std::uint8_t>(pixel >> shift);
    }
  }
  XDestroyImage(image);
  return pixels;
}

void Desktop::press(const char* key, const char* modifier) const {
  XSetInputFocus(x_->display, x_->window(), RevertToParent, CurrentTime);
  const auto send = [&](const char* name, int down, unsigned long delay = CurrentTime) {
    if (name != nullptr)
      XTestFakeKeyEvent(x_->display, XKeysymToKeycode(x_->display, XStringToKeysym(name)), down, delay);
  };
  // GLFW takes a press within 20 ms of that key's release for a repeat.
  send(modifier, True);
  send(key, True, 22);
  send(key, False);
  send(modifier, False);
  XSync(x_->display, False);
}

Point Desktop::position() const {
  XWindowAttributes attributes{};
  XGetWindowAttributes(x_->display, x_->window(), &attributes);
  return {attributes.x, attributes.y};
}

void Desktop::point_at(Point place) const {
  const Point corner = position();
  XTestFakeMotionEvent(x_->display, -1, corner[0] + place[0], corner[1] + place[1], CurrentTime);
  XSync(x_->display, False);
}

void Desktop::click(Point place, unsigned button) const {
  point_at(place);
  for (const int down : {True, False}) XTestFakeButtonEvent(x_->display, button, down, CurrentTime);
  XSync(x_->display, False);
}

void Desktop::drag(Point from, Point to) const {
  point_at(from);
  XTestFakeButtonEvent(x_->display, 1, True, CurrentTime);
  point_at({(from[0] + to[0]) / 2, (from[1] + to[1]) / 2});
  point_at(to);
  XTestFakeButtonEvent(x_->display, 1, False, CurrentTime);
  XSync(x_->display, False);
}

void Desktop::move(Point corner) const {
  XMoveWindow(x_->display, x_->window(), corner[0], corner[1]);
  XSync(x_->display, False);
}

void Desktop::resize(Size size) const {
  XResizeWindow(x_->display, x_->window(), size.width, size.height);
  XSync(x_->display, False);
}

void Desktop::close_window() const {
  XEvent event{};
  event.xclient.type = ClientMessage;
  event.xclient.window = x_->window();
  event.xclient.message_type = XInternAtom(x_->display, "WM_PROTOCOLS", False);
  event.xclient.format = 32;
  event.xclient.data.l[0] = static_cast<long>(XInternAtom(x_->display, "WM_DELETE_WINDOW", False));
  XSendEvent(x_->display, event.xclient.window, False, NoEventMask, &event);
  XSync(x_->display, False);
}

}  // namespace loom::test
