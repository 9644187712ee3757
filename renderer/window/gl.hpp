#pragma once

#define GLFW_INCLUDE_GLEXT
#include <GLFW/glfw3.h>

namespace loom {

// The functions past OpenGL 1.1 that we call, which Windows exports from no library.
#define LOOM_GL_FUNCTIONS(X)                                                                              \
  X(AttachShader, ATTACHSHADER)                                                                           \
  X(BindBuffer, BINDBUFFER)                                                                               \
  X(BindFramebuffer, BINDFRAMEBUFFER)                                                                     \
  X(BindRenderbuffer, BINDRENDERBUFFER)                                                                   \
  X(BindVertexArray, BINDVERTEXARRAY)                                                                     \
  X(BlitFramebuffer, BLITFRAMEBUFFER)                                                                     \
  X(BufferData, BUFFERDATA)                                                                               \
  X(CompileShader, COMPILESHADER)                                                                         \
  X(CreateProgram, CREATEPROGRAM)                                                                         \
  X(CreateShader, CREATESHADER)                                                                           \
  X(DeleteBuffers, DELETEBUFFERS)                                                                         \
  X(DeleteFramebuffers, DELETEFRAMEBUFFERS)                                                               \
  X(DeleteProgram, DELETEPROGRAM)                                                                         \
  X(DeleteRenderbuffers, DELETERENDERBUFFERS)                                                             \
  X(DeleteShader, DELETESHADER)                                                                           \
  X(DeleteVertexArrays, DELETEVERTEXARRAYS)                                                               \
  X(EnableVertexAttribArray, ENABLEVERTEXATTRIBARRAY) X(FramebufferRenderbuffer, FRAMEBUFFERRENDERBUFFER) \
      X(FramebufferTexture2D, FRAMEBUFFERTEXTURE2D) X(GenBuffers, GENBUFFERS)                             \
          X(GenFramebuffers, GENFRAMEBUFFERS) X(GenRenderbuffers, GENRENDERBUFFERS)                       \
              X(GenVertexArrays, GENVERTEXARRAYS) X(GetUniformLocation, GETUNIFORMLOCATION)               \
                  X(LinkProgram, LINKPROGRAM)                                                             \
                      X(RenderbufferStorageMultisample, RENDERBUFFERSTORAGEMULTISAMPLE)                   \
                          X(ShaderSource, SHADERSOURCE) X(UniformMatrix4fv, UNIFORMMATRIX4FV)             \
                              X(UseProgram, USEPROGRAM) X(VertexAttribPointer, VERTEXATTRIBPOINTER)

/// Needs the GL context to be current.
struct Gl {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member
#define LOOM_GL_MEMBER(name, NAME) \
  PFNGL##NAME##PROC name = reinterpret_cast<PFNGL##NAME##PROC>(glfwGetProcAddress("gl" #name));
  LOOM_GL_FUNCTIONS(LOOM_GL_MEMBER)
#undef LOOM_GL_MEMBER
};

}  // namespace loom
