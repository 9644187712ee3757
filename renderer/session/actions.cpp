#include "renderer/session/actions.hpp"

#include <algorithm>
#include <numbers>

#include "renderer/analysis/outputs.hpp"

namespace loom {
namespace {

/// Closer than this, float32 inputs show as steps.
constexpr double closest = 1e-5;
constexpr double furthest = 1e4;

void set_axis_range(Session& session, const Scene& scene, std::size_t axis, Range range) {
  Viewport& viewport = session.look().viewport;
  if (viewport.axes != scene.viewport.axes) viewport = {scene.viewport.axes, {}, viewport.values};
  if (std::isnormal(range.span())) viewport.ranges[axis] = range;
}

Range all_steps(const Session& session) {
  const auto newest = static_cast<double>(session.run().snapshot->step);
  Range steps{newest, newest};
  const auto include = [&](std::int64_t step) {
    steps = steps.with({static_cast<double>(step), static_cast<double>(step)});
  };
  const auto include_past = [&](const Past& past) {
    for (const Curve& curve : past.notes.curves) {
      // Steps can start again within a run, so the ends alone do not do.
      for (std::size_t i = 0; i < curve.samples.size(); i += curve.samples.size() / 64 + 1)
        include(curve.samples[i].step);
      if (!curve.samples.empty()) include(curve.samples.back().step);
    }
  };
  session.streams.read(session.run().id, include_past);
  if (session.panels.grid) {
    for (const Run* run : session.current_runs()) include(run->snapshot->step);
  }
  return {steps.low, std::max(steps.high, steps.low + std::max(1.0, std::abs(steps.low) * 1e-9))};
}

bool shows_an_output(View view) {
  return view != View::Neurons && view != View::Error && view != View::Change;
}

}  // namespace

void choose_view(Session& session, View view) {
  if (!view_mismatch(view, session.sight().moment).empty()) return;
  const View before = session.scene().view;
  Look& look = session.look();
  look.view = view;
  if (before != view && !(shows_an_output(before) && shows_an_output(view))) look.style.range.reset();
  look.style.unit.reset();
}

void choose_output(Session& session, std::uint32_t output) {
  session.look().style.output = output;
  session.look().style.range.reset();
}

void choose_layer(Session& session, std::uint32_t layer) {
  Style& style = session.look().style;
  style.layer = layer;
  style.unit.reset();
  style.range.reset();
}

void choose_axis(Session& session, std::size_t axis, std::uint32_t input) {
  Viewport& viewport = session.look().viewport;
  if (viewport.axes[1 - axis] == input) {
    std::swap(viewport.axes[0], viewport.axes[1]);
    std::swap(viewport.ranges[0], viewport.ranges[1]);
  } else if (viewport.axes[axis] != input) {
    viewport.axes[axis] = input;
    viewport.ranges[axis].reset();
  }
}

void move_input(Session& session, std::uint32_t input, double value) {
  if (!std::isfinite(value)) return;
  Look& look = session.look();
  look.viewport.values = session.scene().viewport.values;
  look.viewport.values[input] = value;
  look.follow = look.follow && session.sight().trail.empty();
}

void pan(Session& session, std::array<double, 2> shares) {
  const Scene scene = session.scene();
  if (scene.view == View::Loom) return;
  if (scene.view == View::Surface) {
    Camera& camera = session.look().camera;
    camera.yaw = std::remainder(camera.yaw + 4 * shares[0], 2 * std::numbers::pi);
    camera.pitch = std::clamp(camera.pitch + 3 * shares[1], 0.0, std::numbers::pi / 2);
    return;
  }
  for (std::size_t axis = 0; axis < scene.axis_count(); ++axis) {
    const Range range = scene.axis_range(axis);
    if (shares[axis] != 0)
      set_axis_range(session, scene, axis, {range.at(shares[axis]), range.at(1 + shares[axis])});
  }
  if (const auto& range = scene.style.range; range && scene.plots_curves())
    session.look().style.range = {range->at(shares[1]), range->at(1 + shares[1])};
}

void zoom(Session& session, double factor, std::array<double, 2> shares) {
  const Scene scene = session.scene();
  if (scene.view == View::Loom) return;
  if (scene.view == View::Surface) {
    session.look().camera.zoom = std::clamp(session.look().camera.zoom * factor, 0.3, 8.0);
    return;
  }
  const InputRange& input = scene.network().inputs[scene.viewport.axes[0]];
  const double extent = std::abs(scene.axis_range(0).span() / (input.high - input.low));
  const double shrink = std::clamp(extent / factor, closest, furthest) / extent;
  for (std::size_t axis = 0; axis < scene.axis_count(); ++axis) {
    const Range range = scene.axis_range(axis);
    const double kept = shares[axis];
    set_axis_range(session, scene, axis,
                   {range.at(kept - kept * shrink), range.at(kept + (1 - kept) * shrink)});
  }
}

void go_home(Session& session) {
  Look& look = session.look();
  look.viewport = {.axes = look.viewport.axes};
  look.camera = {};
  look.style.range.reset();
}

void play_or_pause(Session& session) {
  Cursor& cursor = session.cursor;
  const Run& run = session.run();
  const bool live = run.presence == Presence::live;
  if (cursor.playing() || (live && !cursor.paused())) {
    cursor.pause(run);
  } else if (live && session.sight().moment.snapshot == run.snapshot) {
    cursor.follow_newest();
  } else {
    cursor.play(run);
  }
}

void seek_step(Session& session, double step) {
  session.cursor.seek(session.run(), [&](const Past& past, std::size_t) { return past.index_near(step); });
}

Range plotted_steps(const Session& session) {
  return session.plot_steps ? *session.plot_steps : all_steps(session);
}

void zoom_plots(Session& session, double factor, double kept) {
  const Range all = all_steps(session);
  const Range now = plotted_steps(session);
  const double span = std::max(now.span() / factor, 4.0);
  if (span >= all.span()) return session.plot_steps.reset();
  const double low =
      std::clamp(kept - std::clamp(now.share_of(kept), 0.02, 0.98) * span, all.low, all.high - span);
  session.plot_steps = {low, low + span};
}

void seek_first_broken(Session& session) {
  if (!session.run().broken) return;
  session.cursor.seek(session.run(), [](const Past& past, std::size_t current) {
    return past.first_broken().value_or(current);
  });
}

}  // namespace loom
