// Pictures to be saved: float32 at every pixel, and made without a window.
#pragma once

#include "renderer/session/look.hpp"
#include "renderer/views/painter.hpp"
#include "schema/messages.hpp"

namespace loom {

struct Still {
  Scene scene;
  Camera camera = {};
  /// An automatic range stays as this if it fits.
  std::optional<Range> previous = {};

  /// The look, the size and the phase supply whatever the request leaves open. Throws if it cannot be met.
  static Still requested(const ScreenshotRequest& request, Look look, const Sight& sight, Size size,
                         double phase);
};

struct TakenStill {
  Screenshot shot;
  /// If the scene has one.
  Range range;
};

/// Throws if it is interrupted.
TakenStill take(const Still& still, Painter& painter, const std::function<bool()>& interrupted);

}  // namespace loom
