// The geometry of the surface view, for the window and for saved pictures alike.
#pragma once

#include "renderer/views/scene.hpp"

namespace loom {

/// x and y are in [-1, 1], and z in [0, 1].
struct Vertex {
  std::array<float, 3> place;
  std::uint32_t colour;
};

struct Camera {
  /// In radians: round the vertical from the front, and up from the horizon.
  double yaw = -0.6;
  double pitch = 0.6;
  double zoom = 1;

  /// By rows, from a place and a 1 to GL's clip coordinates.
  [[nodiscard]] std::array<float, 16> matrix(Size picture) const;
  /// The column and row in pixels from the picture's corner, and a depth that grows with distance.
  [[nodiscard]] std::array<float, 3> project(std::array<float, 3> place, Size picture) const;
  bool operator==(const Camera&) const = default;
};

/// The vertices to evaluate for a picture.
Size surface_grid(Size picture);
/// Three vertex numbers for each triangle.
std::vector<std::uint32_t> surface_triangles(std::uint32_t side);

/// Draws the triangles without OpenGL, as RGBA8.
std::vector<std::uint32_t> rasterise(std::span<const Vertex> vertices, std::uint32_t side,
                                     const Camera& camera, Size picture);

}  // namespace loom
