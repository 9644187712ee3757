#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "renderer/client/client.hpp"
#include "renderer/client/picture_files.hpp"
#include "renderer/opencl/devices.hpp"
#include "renderer/renderer.hpp"

namespace loom {
namespace {

void print_devices() {
  const std::vector<Device> devices = list_devices();
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const Device& device = devices[i];
    std::string backends;
    for (const Backend backend : backends_for(device.traits))
      backends += std::format(" {}", backend_name(backend));
    std::cout << std::format("{}  {}{}\n   {}, {} compute units, {} {}\n   back ends:{}\n", i, device.name,
                             i == 0 ? "  (default)" : "",
                             device.gpu          ? "GPU"
                             : device.traits.cpu ? "CPU"
                                                 : "accelerator",
                             device.units, device.platform, device.driver, backends);
  }
}

void add_picture_options(CLI::App& app, Size& size, View& view) {
  app.add_option_function<std::string>(
         "--size", [&](const std::string& text) { size = parse_size(text); }, "In pixels")
      ->type_name("WxH");
  app.add_option_function<std::string>(
         "--view", [&](const std::string& name) { view = parse_view(name); }, "rgb, scalar or loom")
      ->type_name("VIEW");
}

void add_renderer_options(CLI::App& app, RendererOptions& options) {
  app.add_option("--endpoint", options.endpoint,
                 "ipc://PATH (default: PIXELLOOM_ENDPOINT, or a socket of your own)");
  add_picture_options(app, options.size, options.view);
  app.add_option("--device", options.device, "cpu, gpu, a number from `devices`, or part of a name");
  app.add_option_function<std::string>(
      "--backend", [&](const std::string& name) { options.backend = parse_backend(name); },
      "wgmma, mma, cpu or portable (default: the fastest)");
  app.add_flag("--headless", options.headless, "Open no window");
  app.add_flag("!--no-sharing", options.share, "Copy frames to the window even where CL and GL can share");
  app.add_option_function<double>(
      "--max-seconds",
      [&](double seconds) {
        if (!(seconds >= 0 && seconds <= 1e9)) fail(Fault::Invalid, "--max-seconds must be from 0 to 1e9");
        options.max_seconds = seconds;
      },
      "Stop this long after becoming ready");
}

int run(int argc, char** argv) {
  CLI::App app("Shows, live, the function that a published network computes.", "loom-renderer");
  app.set_version_flag("--version", LOOM_VERSION);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return std::format("loom-renderer: {}; see --help\n", error.what());
  });
  app.require_subcommand(0, 1)->fallthrough();
  RendererOptions options;
  add_renderer_options(app, options);

  const CLI::App* devices = app.add_subcommand("devices", "List the OpenCL devices");
  const CLI::App* status = app.add_subcommand("status", "Print the running renderer's state as JSON");
  CLI::App* screenshot = app.add_subcommand("screenshot", "Save a picture from the running renderer");
  std::string file;
  Size size;
  ScreenshotRequest request;
  screenshot->add_option("-o,--output", file, "A .png of the view, or a .npy of the raw outputs")->required();
  screenshot->add_option("--stream", request.stream, "Default: the one on the screen");
  add_picture_options(*screenshot, size, request.view);
  screenshot->add_option("--phase", request.phase, "Of the loom view");
  CLI11_PARSE(app, argc, argv);

  if (devices->parsed()) {
    print_devices();
  } else if (status->parsed()) {
    std::cout << Client(Endpoint(options.endpoint)).status() << '\n';
  } else if (screenshot->parsed()) {
    // --size and --view mean the same on either side of the word "screenshot".
    if (size.pixels() == 0 && app.count("--size") > 0) size = options.size;
    if (request.view == View::Auto) request.view = options.view;
    request.width = size.width;
    request.height = size.height;
    request.raw = holds_raw_outputs(file);
    save(Client(Endpoint(options.endpoint)).screenshot(request), file);
  } else {
    spdlog::set_default_logger(spdlog::stderr_color_mt("renderer"));
    spdlog::set_pattern("%H:%M:%S.%e %^%l%$ %v");
    run_renderer(options);
  }
  return 0;
}

}  // namespace
}  // namespace loom

int main(int argc, char** argv) {
  try {
    return loom::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "loom-renderer: " << loom::explain(error) << '\n';
    return 1;
  }
}
