#include "renderer/renderer.hpp"

#include <future>

#include "renderer/frame_loop.hpp"
#include "renderer/platform/signals.hpp"

namespace loom {

void run_renderer(const RendererOptions& options) {
  Controls controls;
  const StopSignals signals([&] { controls.stop(); });
  // First, so that a second renderer stops before it opens a window.
  const EndpointClaim claim{Endpoint(options.endpoint)};
  const Device device = choose_device(list_devices(), options.device);
  if (options.headless) {
    FrameLoop(options, claim, device, nullptr, controls).run();
    return;
  }

  // Some window systems hold the main thread while a window is dragged, so drawing has its own.
  Window window(options.size, controls);
  std::future<void> drawing = std::async(std::launch::async, [&] {
    const std::shared_ptr<void> stop_events(nullptr, [&](void*) { controls.stop(); });
    const std::shared_ptr<void> context = window.take_context();
    FrameLoop(options, claim, device, &window, controls).run();
  });
  window.pump_events();
  drawing.get();
}

}  // namespace loom
