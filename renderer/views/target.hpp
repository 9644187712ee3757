// A scene's target, as the host sees it.
#pragma once

#include "renderer/views/scene.hpp"

namespace loom {

/// Where a point of the inputs lies, in cells from the target's top left corner.
std::array<double, 2> target_place(const Scene& scene, std::span<const double> point);

/// The cell under a point, or NaN.
double target_cell(const Scene& scene, std::span<const double> point, std::uint32_t channel);

}  // namespace loom
