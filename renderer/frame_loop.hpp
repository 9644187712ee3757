#pragma once

#include "renderer/renderer.hpp"
#include "renderer/report.hpp"
#include "renderer/selection.hpp"
#include "renderer/views/live_picture.hpp"
#include "renderer/views/screenshots.hpp"
#include "renderer/window/display.hpp"

namespace loom {

/// The render thread. It listens from construction on.
class FrameLoop {
 public:
  /// Without a window it paints all the same. With one, its GL context must be current.
  FrameLoop(const RendererOptions& options, const EndpointClaim& claim, const Device& device,
            const Window* window, Controls& controls);

  void run();

 private:
  void apply(Inbox inbox);
  [[nodiscard]] Scene wanted_scene() const;
  void present(const Painting& painting);
  const StatusFacts& gather_facts();
  Receiver::Handlers handlers();

  const RendererOptions& options_;
  Controls& controls_;
  Compute compute_;
  cl::Program views_;
  std::unique_ptr<Display> display_;
  Streams streams_;
  Selection selection_;
  Compiler compiler_;
  LivePicture live_;
  Screenshots screenshots_;
  StatusFacts facts_;
  Report report_;
  std::uint64_t frames_ = 0;
  /// Last, so that its thread ends before anything that it calls.
  std::unique_ptr<Receiver> receiver_;
};

}  // namespace loom
