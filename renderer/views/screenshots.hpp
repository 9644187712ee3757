#pragma once

#include <deque>

#include "renderer/receiving/receiver.hpp"
#include "renderer/views/painter.hpp"

namespace loom {

/// Paints the pictures that other programs ask for, in float32 and one at a time.
class Screenshots {
 public:
  Screenshots(Compute compute, cl::Program views, Compiler& compiler, Streams& streams);

  /// `on_screen` supplies whatever the request leaves open. The weights are those of this moment.
  void add(std::string peer, const ScreenshotRequest& request, const Scene& on_screen, View chosen,
           Receiver& receiver);
  /// Does one short step. Returns whether there is another to do at once.
  bool advance(Receiver& receiver);

 private:
  [[nodiscard]] Scene scene_for(const ScreenshotRequest& request, const Scene& on_screen, View chosen) const;
  [[nodiscard]] Screenshot read(const Painter& painter, const Scene& scene) const;

  Compute compute_;
  cl::Program views_;
  Compiler& compiler_;
  Streams& streams_;
  std::deque<std::pair<std::string, Scene>> waiting_;
  /// Only while there is work, since its buffers can be large.
  std::optional<Painter> painter_;
};

}  // namespace loom
