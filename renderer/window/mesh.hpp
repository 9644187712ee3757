#pragma once

#include "renderer/views/painter.hpp"
#include "renderer/views/surface.hpp"
#include "renderer/window/texture.hpp"

namespace loom {

struct Gl;

/// Draws the surface view into a texture. Needs the GL context to be current.
class Mesh {
 public:
  Mesh(const Compute& compute, const cl::Program& views);
  ~Mesh();
  Mesh(const Mesh&) = delete;
  Mesh& operator=(const Mesh&) = delete;

  /// Returns whether the texture has changed.
  bool draw(const std::shared_ptr<const Painting>& surface, const Camera& camera, Size size);
  /// Bottom row first, and clear around the surface.
  [[nodiscard]] unsigned texture() const { return texture_.name(); }

 private:
  void resize_grid(std::uint32_t side);
  void resize_picture(Size size);
  void write_vertices(const Painting& surface);
  void render();

  std::unique_ptr<const Gl> gl_;
  Compute compute_;
  Colouring colouring_;
  Texture texture_;
  unsigned program_;
  unsigned layout_ = 0;
  /// Vertices, then triangles.
  std::array<unsigned, 2> buffers_{};
  /// With several samples a pixel, then the texture's.
  std::array<unsigned, 2> targets_{};
  /// Colour, then depth.
  std::array<unsigned, 2> samples_{};
  /// GL's own vertex buffer, where the two share.
  cl::Buffer vertices_;
  std::uint32_t side_ = 0;
  std::weak_ptr<const Painting> drawn_;
  Camera camera_;
};

}  // namespace loom
