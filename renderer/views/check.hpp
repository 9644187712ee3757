// Sampled comparisons of a kernel with a more exact evaluation.
#pragma once

#include "renderer/views/scene.hpp"

namespace loom {

/// The most that samples may be off, in 255ths of the displayed range. It leaves room under the promised
/// 2/255 for rounding to a byte and for the pixels between the samples.
inline constexpr double sample_tolerance = 1.0;

/// The scene on a coarse grid, whose odd sides stay out of step with periodic pictures.
Scene sampled(Scene scene, Size grid = {31, 29});

/// The scene's field in float64, laid out as a kernel writes it. Not for the loom view.
std::vector<float> reference_field(const Scene& scene);

/// How far, in the units of worst_error(), float32's rounding alone can move that field.
double rounding_error(Scene scene, std::span<const float> truth);

/// The largest difference that the view would show, in 255ths of its range. Infinite if the two
/// disagree on what is finite. A range that the values decide counts as no more than `widest`.
double worst_error(View view, std::span<const float> got, std::span<const float> truth,
                   double widest = INFINITY);

}  // namespace loom
