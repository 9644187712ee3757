// What the canvas and the grid both do with a picture.
#pragma once

#include "renderer/ui/panels.hpp"

namespace loom {

/// Dragging pans and scrolling zooms. Returns whether the box was clicked without a drag.
bool steer(Ui& ui, const char* id, Box box);

/// Whether a picture is of the wanted scene's inputs, so that it can stand in for it until that is painted.
bool stands_in(const Scene& painted, const Scene& wanted);

/// Draws the last finished picture where its ranges lie in the wanted ones, so that it follows the mouse at
/// once.
void draw_picture(const Pictures::Shown& shown, const Scene& wanted, Box box);
/// Says so while the picture is not yet the wanted one.
void draw_progress(const Exhibit& exhibit, Box box);

}  // namespace loom
