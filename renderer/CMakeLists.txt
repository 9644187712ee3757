find_package(OpenCL REQUIRED)
set(OpenGL_GL_PREFERENCE LEGACY)  # Many desktops have libGL but not libOpenGL.
find_package(OpenGL REQUIRED)
find_package(glfw3 3.4 CONFIG REQUIRED)
find_package(imgui CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(PNG REQUIRED)

add_library(loom_opencl STATIC opencl/compute.cpp opencl/devices.cpp opencl/evaluator.cpp)
target_link_libraries(loom_opencl PUBLIC loom_kernels OpenCL::OpenCL)

add_library(loom_receiving STATIC platform/endpoint_claim_posix.cpp receiving/receiver.cpp receiving/streams.cpp)
target_link_libraries(loom_receiving PUBLIC loom_schema PRIVATE spdlog::spdlog Threads::Threads)

add_library(loom_views STATIC
  views/check.cpp views/compiler.cpp views/live_picture.cpp views/painter.cpp views/scalar_colours.cpp views/scene.cpp)
target_link_libraries(loom_views PUBLIC loom_opencl PRIVATE spdlog::spdlog Threads::Threads)

add_library(loom_client STATIC client/client.cpp client/picture_files.cpp)
target_link_libraries(loom_client PUBLIC loom_schema PRIVATE PNG::PNG)

# What the window shows, without the window.
add_library(loom_state STATIC report.cpp selection.cpp ui/status_line.cpp views/screenshots.cpp)
target_link_libraries(loom_state PUBLIC loom_receiving loom_views PRIVATE nlohmann_json::nlohmann_json)

add_executable(loom-renderer
  frame_loop.cpp main.cpp renderer.cpp platform/gl_context_linux.cpp platform/signals_posix.cpp
  ui/screen.cpp window/sharing.cpp window/texture.cpp window/window.cpp)
target_link_libraries(loom-renderer PRIVATE
  loom_client loom_state CLI11::CLI11 glfw imgui::imgui OpenGL::GL spdlog::spdlog)
# Some builds of ImGui ask for every library that any of its back ends uses.
target_link_options(loom-renderer PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)
install(TARGETS loom-renderer DESTINATION bin COMPONENT renderer)
