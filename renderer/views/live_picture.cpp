#include "renderer/views/live_picture.hpp"

#include <spdlog/spdlog.h>

namespace loom {
namespace {

/// A picture that has not changed for this long is at rest.
constexpr std::chrono::milliseconds rest{150};
constexpr double phase_per_second = 1.8;

}  // namespace

LivePicture::LivePicture(Painter painter, Compiler& compiler, Seconds frame_time)
    : painter_(std::move(painter)),
      compiler_(compiler),
      frame_time_(std::chrono::duration_cast<Clock::duration>(frame_time)) {}

double LivePicture::phase() const { return phase_per_second * Seconds(Clock::now() - created_).count(); }

void LivePicture::begin_next(Scene wanted) {
  if (!wanted.snapshot || wanted.size.pixels() == 0) return;
  const bool moved = wanted != begun_ || (wanted.view == View::Loom && problem_.empty());
  const bool inexact = problem_.empty() && shown_ && !is_exact(shown_->backend);
  if (!moved && !inexact) return;
  if (const Clock::time_point start = began_ + (moved ? frame_time_ : rest); Clock::now() < start) {
    due_ = start;
    return;
  }

  const std::shared_ptr<const Compiled> compiled = compiler_.find(wanted.snapshot);
  compiling_ = compiled == nullptr;
  if (compiling_) return;
  begun_ = wanted;
  began_ = Clock::now();
  if (!compiled->exact) throw std::runtime_error(compiled->problem);
  problem_.clear();
  refining_ = !moved;
  wanted.phase = phase();
  painter_.begin(std::move(wanted), *compiled, refining_);
}

bool LivePicture::advance(Scene wanted) {
  due_ = Clock::time_point::max();
  compiling_ = false;
  try {
    // Only a refinement gives way. A fast trainer would otherwise keep any picture from finishing.
    if (refining_ && wanted != begun_) painter_.cancel();
    if (!painter_.busy()) begin_next(std::move(wanted));
    if (!painter_.busy()) return false;
    due_ = Clock::now();
    std::optional<Painting> painting = painter_.advance();
    if (!painting) return false;
    shown_ = std::move(painting);
    return true;
  } catch (const std::exception& error) {
    painter_.cancel();
    if (std::string reason = explain(error); reason != problem_) {
      spdlog::error("cannot draw the network: {}", reason);
      problem_ = std::move(reason);
    }
    return false;
  }
}

}  // namespace loom
