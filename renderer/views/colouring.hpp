#pragma once

#include "renderer/opencl/compute.hpp"
#include "renderer/views/scene.hpp"

namespace loom {

/// Where planes go in a picture. Mirrors Tiles in cl/views.cl.
struct Tiles {
  Size tile;
  std::uint32_t columns = 1;
  std::uint32_t gap = 0;
  std::uint32_t left = 0;
  std::uint32_t top = 0;
  std::uint32_t picture_width = 0;

  /// The largest tiles of a shape (width over height) that fit. Throws if they would be under a pixel.
  static Tiles fitting(std::uint32_t count, Size picture, double shape = 1);
  static Tiles whole(Size picture) { return {.tile = picture, .picture_width = picture.width}; }
};

/// How much of its colour a class has at even odds, and at certainty.
inline constexpr std::array<float, 2> class_strengths{0.12F, 0.56F};

/// The step between contours.
inline double contour_step(Range range) { return round_step(range.span() / 14); }

cl::Program build_views(const Compute& compute);

/// The kernels of cl/views.cl, which turn fields into pictures. Each call queues its work, and only ranges()
/// waits.
class Colouring {
 public:
  Colouring(Compute compute, cl::Program views) : compute_(std::move(compute)), views_(std::move(views)) {}

  /// Of the finite values in each of `parts` runs of `count`. no_values where there are none.
  std::vector<Range> ranges(const cl::Buffer& field, std::size_t count, std::size_t parts = 1);
  void subtract(const cl::Buffer& field, const cl::Buffer& other, Size size);
  /// Writes a channel of the scene's target to a plane of the field, or subtracts it from that plane.
  void sample_target(const Scene& scene, std::uint32_t channel, const cl::Buffer& field, std::uint32_t plane,
                     bool subtracts);

  /// These take a range for each tile.
  void scalar(const cl::Buffer& field, Tiles tiles, std::span<const Range> ranges, Palette palette,
              bool contours, const cl::Buffer& out);
  void curves(const cl::Buffer& field, Tiles tiles, std::span<const Range> ranges,
              std::span<const std::uint32_t> colours, std::uint32_t first_dashed, const cl::Buffer& out);
  void rgb(const cl::Buffer& field, Size size, const cl::Buffer& out);
  void classes(const cl::Buffer& field, Size band, std::uint32_t planes, bool logits, std::uint32_t first_row,
               const cl::Buffer& out);
  /// See Vertex.
  void surface(const cl::Buffer& field, std::uint32_t side, Range range, Palette palette,
               const cl::Buffer& vertices);

 private:
  template <class... Args>
  void launch(const char* name, std::size_t groups, std::size_t layers, const Args&... args);
  template <class T>
  cl::Buffer upload(std::span<const T> values) const;
  [[nodiscard]] cl::Buffer scales_of(std::span<const Range> ranges) const;
  const cl::Buffer& palette_buffer(Palette palette);
  [[nodiscard]] std::size_t group_size() const { return compute_.device.traits.cpu ? 1 : 64; }

  Compute compute_;
  cl::Program views_;
  std::map<std::string_view, cl::Kernel> kernels_;
  std::map<Palette, cl::Buffer> palettes_;
  cl::Buffer ranges_;
  std::weak_ptr<const Array> uploaded_;
  cl::Buffer target_;
};

}  // namespace loom
