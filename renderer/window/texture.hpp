#pragma once

#include "renderer/opencl/compute.hpp"
#include "renderer/views/scene.hpp"

namespace loom {

/// The GL texture that holds the last finished picture. Needs the GL context to be current.
class Texture {
 public:
  Texture(Compute compute, const cl::Program& views);
  ~Texture();
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;

  /// Replaces the picture with RGBA8 pixels: on the device where CL and GL share, else through the host.
  void show(const cl::Buffer& pixels, Size size);

  [[nodiscard]] unsigned name() const { return name_; }
  [[nodiscard]] Size size() const { return size_; }

 private:
  void resize(Size size);
  void write_shared(const cl::Buffer& pixels);
  void write_copy(const cl::Buffer& pixels);

  Compute compute_;
  cl::Kernel present_;
  cl::ImageGL image_;
  unsigned name_ = 0;
  Size size_;
};

}  // namespace loom
