// The changes to a session that take more than an assignment, for the keys and the mouse alike. Each needs a
// run.
#pragma once

#include "renderer/session/session.hpp"

namespace loom {

/// Does nothing if the view does not fit. A fixed range goes when the colours come to stand for something
/// else.
void choose_view(Session& session, View view);
void choose_output(Session& session, std::uint32_t output);
void choose_layer(Session& session, std::uint32_t layer);
/// If the input is the other axis, the two change places.
void choose_axis(Session& session, std::size_t axis, std::uint32_t input);
/// Stops following the live features, and leaves the other inputs where those had them.
void move_input(Session& session, std::uint32_t input, double value);

/// By shares of the picture, to the right and upwards.
void pan(Session& session, std::array<double, 2> shares);
/// Keeps the point at those shares in its place. A factor over 1 comes closer.
void zoom(Session& session, double factor, std::array<double, 2> shares);
/// The whole ranges, the base point, and the automatic range.
void go_home(Session& session);

/// The steps that the plots show.
Range plotted_steps(const Session& session);
/// Pauses a moving picture, and plays a still one.
void play_or_pause(Session& session);
void seek_step(Session& session, double step);
/// The plots show the whole run again once it fits. `kept` is a step that stays in its place.
void zoom_plots(Session& session, double factor, double kept);
void seek_first_broken(Session& session);

}  // namespace loom
