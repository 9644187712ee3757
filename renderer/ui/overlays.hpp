// What goes on top of a picture that has axes. `values` is the range of its colours or curves.
#pragma once

#include "renderer/ui/frame.hpp"
#include "renderer/ui/panels.hpp"

namespace loom {

/// Returns the classes of their labels.
Legend draw_training_points(Ui& ui, const Scene& scene, Range values, Box picture);
/// The live features: the newest as a ring, and those before it as a trail.
void draw_features(const Sight& sight, const Scene& scene, Box picture);
/// The inputs and outputs at the centre of the pixel under the pointer.
void draw_probe(Ui& ui, const Scene& scene, Box picture);

}  // namespace loom
