#include "renderer/window/mesh.hpp"

#include "renderer/window/gl.hpp"
#include "renderer/window/sharing.hpp"

namespace loom {
namespace {

constexpr const char* vertex_shader = R"(#version 330 core
uniform mat4 camera;
layout(location = 0) in vec3 place;
layout(location = 1) in vec4 lit;
centroid out vec4 colour;
void main() { gl_Position = camera * vec4(place, 1); colour = lit; })";

constexpr const char* fragment_shader = R"(#version 330 core
centroid in vec4 colour;
out vec4 pixel;
void main() { pixel = colour; })";

}  // namespace

Mesh::Mesh(const Compute& compute, const cl::Program& views)
    : gl_(std::make_unique<const Gl>()),
      compute_(compute),
      colouring_(compute, views),
      texture_(compute, views),
      program_(gl_->CreateProgram()) {
  for (const auto& [kind, source] :
       {std::pair(GL_VERTEX_SHADER, vertex_shader), {GL_FRAGMENT_SHADER, fragment_shader}}) {
    const GLuint shader = gl_->CreateShader(kind);
    gl_->ShaderSource(shader, 1, &source, nullptr);
    gl_->CompileShader(shader);
    gl_->AttachShader(program_, shader);
    gl_->DeleteShader(shader);
  }
  gl_->LinkProgram(program_);
  gl_->GenBuffers(2, buffers_.data());
  gl_->GenFramebuffers(2, targets_.data());
  gl_->GenRenderbuffers(2, samples_.data());
  gl_->GenVertexArrays(1, &layout_);
  gl_->BindVertexArray(layout_);
  gl_->BindBuffer(GL_ARRAY_BUFFER, buffers_[0]);
  gl_->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers_[1]);
  gl_->VertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(Vertex), nullptr);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes the offset so
  const auto* colour = reinterpret_cast<void*>(offsetof(Vertex, colour));
  gl_->VertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(Vertex), colour);
  gl_->EnableVertexAttribArray(0);
  gl_->EnableVertexAttribArray(1);
  gl_->BindVertexArray(0);
}

Mesh::~Mesh() {
  // CL must let go before GL does.
  if (vertices_() != nullptr) clReleaseMemObject(std::exchange(vertices_(), nullptr));
  gl_->DeleteVertexArrays(1, &layout_);
  gl_->DeleteRenderbuffers(2, samples_.data());
  gl_->DeleteFramebuffers(2, targets_.data());
  gl_->DeleteBuffers(2, buffers_.data());
  gl_->DeleteProgram(program_);
}

bool Mesh::draw(const std::shared_ptr<const Painting>& surface, const Camera& camera, Size size) {
  const bool reshaped = drawn_.lock() != surface;
  if (!reshaped && camera == camera_ && size == texture_.size()) return false;
  gl_->BindVertexArray(layout_);
  gl_->BindBuffer(GL_ARRAY_BUFFER, buffers_[0]);
  if (surface->scene.size.width != side_) resize_grid(surface->scene.size.width);
  if (size != texture_.size()) resize_picture(size);
  if (reshaped) write_vertices(*surface);
  drawn_ = surface;
  camera_ = camera;
  render();
  gl_->BindVertexArray(0);
  return true;
}

void Mesh::resize_grid(std::uint32_t side) {
  side_ = side;
  vertices_ = cl::Buffer();  // CL must let go before the storage changes.
  const std::vector<std::uint32_t> corners = surface_triangles(side);
  const std::size_t bytes = std::size_t{side} * side * sizeof(Vertex);
  gl_->BufferData(GL_ELEMENT_ARRAY_BUFFER, std::ssize(corners) * 4, corners.data(), GL_STATIC_DRAW);
  gl_->BufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_DYNAMIC_DRAW);
  glFinish();
  vertices_ = compute_.sharing ? cl::BufferGL(compute_.context, CL_MEM_WRITE_ONLY, buffers_[0])
                               : cl::Buffer(compute_.context, CL_MEM_WRITE_ONLY, bytes);
}

void Mesh::resize_picture(Size size) {
  texture_.resize(size);
  gl_->BindFramebuffer(GL_FRAMEBUFFER, targets_[1]);
  gl_->FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_.name(), 0);
  gl_->BindFramebuffer(GL_FRAMEBUFFER, targets_[0]);
  for (const bool depth : {false, true}) {
    const unsigned buffer = samples_[depth ? 1 : 0];
    gl_->BindRenderbuffer(GL_RENDERBUFFER, buffer);
    gl_->RenderbufferStorageMultisample(GL_RENDERBUFFER, 4, depth ? GL_DEPTH_COMPONENT24 : GL_RGBA8,
                                        static_cast<GLsizei>(size.width), static_cast<GLsizei>(size.height));
    gl_->FramebufferRenderbuffer(GL_FRAMEBUFFER, depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                 GL_RENDERBUFFER, buffer);
  }
}

void Mesh::write_vertices(const Painting& surface) {
  const auto kernel = [&] {
    colouring_.surface(*surface.data, side_, surface.range, surface.scene.palette(), vertices_);
  };
  if (compute_.sharing) {
    glFinish();
    while_acquired(compute_, vertices_, kernel);
  } else {
    kernel();
    const std::vector<Vertex> copy = compute_.read<Vertex>(vertices_, surface.scene.size.pixels());
    gl_->BufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(copy.size() * sizeof(Vertex)), copy.data(),
                    GL_DYNAMIC_DRAW);
  }
}

void Mesh::render() {
  const auto width = static_cast<GLsizei>(texture_.size().width);
  const auto height = static_cast<GLsizei>(texture_.size().height);
  gl_->BindFramebuffer(GL_FRAMEBUFFER, targets_[0]);
  glViewport(0, 0, width, height);
  glClearColor(0, 0, 0, 0);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glEnable(GL_DEPTH_TEST);
  gl_->UseProgram(program_);
  gl_->UniformMatrix4fv(gl_->GetUniformLocation(program_, "camera"), 1, GL_TRUE,
                        camera_.matrix(texture_.size()).data());
  glDrawElements(GL_TRIANGLES, static_cast<GLsizei>(6 * (side_ - 1) * (side_ - 1)), GL_UNSIGNED_INT, nullptr);
  glDisable(GL_DEPTH_TEST);
  gl_->BindFramebuffer(GL_DRAW_FRAMEBUFFER, targets_[1]);
  gl_->BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  gl_->BindFramebuffer(GL_FRAMEBUFFER, 0);
}

}  // namespace loom
