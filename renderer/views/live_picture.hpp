#pragma once

#include "renderer/views/painter.hpp"

namespace loom {

/// Decides what to paint next for the screen, and when: the wanted scene at most once a frame, the same
/// again in float32 once it rests, and otherwise nothing.
class LivePicture {
 public:
  LivePicture(Painter painter, Compiler& compiler, Seconds frame_time);

  /// Does one short step towards `wanted`, whose phase it supplies. Returns true when result() holds a
  /// new picture.
  bool advance(Scene wanted);
  /// When advance() next has work, unless something changes first.
  [[nodiscard]] Clock::time_point due() const { return due_; }

  [[nodiscard]] const cl::Buffer& result() const { return painter_.result(); }
  /// The last finished picture.
  [[nodiscard]] const std::optional<Painting>& shown() const { return shown_; }
  [[nodiscard]] bool compiling() const { return compiling_; }
  /// Why the wanted scene cannot be painted.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  /// The loom view's, now.
  [[nodiscard]] double phase() const;

 private:
  void begin_next(Scene wanted);

  Painter painter_;
  Compiler& compiler_;
  Clock::duration frame_time_;
  Clock::time_point created_ = Clock::now();
  Clock::time_point began_;
  Clock::time_point due_ = Clock::time_point::max();
  /// The last scene that was begun, without its phase.
  Scene begun_;
  std::optional<Painting> shown_;
  bool refining_ = false;
  bool compiling_ = false;
  std::string problem_;
};

}  // namespace loom
