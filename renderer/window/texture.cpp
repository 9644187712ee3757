#include "renderer/window/texture.hpp"

#include <GLFW/glfw3.h>

namespace loom {

Texture::Texture(Compute compute, const cl::Program& views) : compute_(std::move(compute)) {
  if (compute_.sharing) present_ = cl::Kernel(views, "present");
  glGenTextures(1, &name_);
  glBindTexture(GL_TEXTURE_2D, name_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
}

Texture::~Texture() {
  // CL must let go before GL does.
  if (image_() != nullptr) clReleaseMemObject(std::exchange(image_(), nullptr));
  glDeleteTextures(1, &name_);
}

void Texture::show(const cl::Buffer& pixels, Size size) {
  glBindTexture(GL_TEXTURE_2D, name_);
  if (size != size_) resize(size);
  if (compute_.sharing) {
    write_shared(pixels);
  } else {
    write_copy(pixels);
  }
}

void Texture::resize(Size size) {
  image_ = cl::ImageGL();  // CL must let go before the storage changes.
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(size.width),
               static_cast<GLsizei>(size.height), 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  size_ = size;
  if (!compute_.sharing) return;
  glFinish();
  image_ = cl::ImageGL(compute_.context, CL_MEM_WRITE_ONLY, GL_TEXTURE_2D, 0, name_);
}

void Texture::write_shared(const cl::Buffer& pixels) {
  constexpr std::size_t group = 64;
  const cl::vector<cl::Memory> shared{image_};
  present_.setArg(0, pixels);
  present_.setArg(1, size_.width);
  present_.setArg(2, image_);
  cl::Event released;

  glFinish();
  compute_.queue.enqueueAcquireGLObjects(&shared);
  compute_.queue.enqueueNDRangeKernel(present_, cl::NullRange,
                                      {divide_up(size_.width, group) * group, size_.height}, {group, 1});
  compute_.queue.enqueueReleaseGLObjects(&shared, nullptr, &released);
  compute_.wait(released);
}

void Texture::write_copy(const cl::Buffer& pixels) {
  void* mapped = compute_.queue.enqueueMapBuffer(pixels, CL_TRUE, CL_MAP_READ, 0, size_.pixels() * 4);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, static_cast<GLsizei>(size_.width),
                  static_cast<GLsizei>(size_.height), GL_RGBA, GL_UNSIGNED_BYTE, mapped);
  compute_.queue.enqueueUnmapMemObject(pixels, mapped);
}

}  // namespace loom
