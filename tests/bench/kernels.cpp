// loom-bench: times each back end's kernel by CL events, and checks its pixels against float64.
#include <CLI/CLI.hpp>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <regex>

#include "renderer/analysis/outputs.hpp"
#include "schema/error.hpp"
#include "tests/support/expected_pixels.hpp"
#include "tests/support/kernel_run.hpp"
#include "tests/support/networks.hpp"

namespace loom::test {
namespace {

using Json = nlohmann::ordered_json;

struct Options {
  std::string device;
  std::string size;
  std::string only = ".";
  std::string original;
  std::string json = "bench.json";
};

constexpr double phase = 0.7;
constexpr std::size_t checked_pixels = 5000;
constexpr int allowed_error = 2;

std::vector<std::pair<std::string, std::shared_ptr<Snapshot>>> networks() {
  return {{"loom", loom_network()},
          {"tanh16x1", mlp(Op::Tanh, 16, 1)},
          {"relu64x3", mlp(Op::Relu, 64, 3)},
          {"tanh64x4", mlp(Op::Tanh, 64, 4)},
          {"relu128x4", mlp(Op::Relu, 128, 4)},
          {"sine128x4", mlp(Op::Sin, 128, 4)},
          {"sine256x4", mlp(Op::Sin, 256, 4)},
          {"tanh20x8", mlp(Op::Tanh, 20, 8)},
          {"tanh50x4", mlp(Op::Tanh, 50, 4)},
          {"relu100x3", mlp(Op::Relu, 100, 3)},
          {"policy200-400-300", policy(200, {400, 300})},
          {"fourier512-128", fourier(512, 128)},
          {"residual64x2", residual(64, 2)},
          {"residual256x2", residual(256, 2)}};
}

/// The median of at least 5 runs and about a second, after two to warm up.
double median_of(const std::function<double()>& run) {
  run();
  run();
  std::vector<double> times;
  for (const Clock::time_point end = Clock::now() + std::chrono::seconds(1);
       times.size() < 5 || (times.size() < 101 && Clock::now() < end);) {
    times.push_back(run());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

Json record(std::string_view network, std::string_view backend, const Scene& scene, double milliseconds,
            std::span<const std::uint8_t> pixels) {
  const Graph& graph = scene.snapshot->network->graph;
  double multiplications = 0;
  for (const Node& node : graph.nodes())
    multiplications += node.op == Op::Linear ? static_cast<double>(graph[node.args[1]].size()) : 0;
  const double gflops = 2 * multiplications * static_cast<double>(scene.size.pixels()) / milliseconds / 1e6;
  const int error = worst_channel_error(scene, pixels, checked_pixels);
  std::cout << std::format("{:<19} {:<9} {:>4}x{:<4} {:>10.4f} {:>9.0f} {:>6}\n", network, backend,
                           scene.size.width, scene.size.height, milliseconds, gflops, error)
            << std::flush;
  return {{"network", network},          {"backend", backend}, {"width", scene.size.width},
          {"height", scene.size.height}, {"ms", milliseconds}, {"gflops", gflops},
          {"error_255", error}};
}

/// A one-pixel-per-item kernel nn_render(out, width, height, W1, b1, W2, b2, phase), whose rows run upwards.
Json time_original(const Compute& compute, const std::string& path, const Scene& scene) {
  std::ifstream file(path);
  if (!file) fail(Fault::Invalid, "cannot read {}", path);
  cl::Kernel kernel(compute.build(std::string(std::istreambuf_iterator<char>(file), {})), "nn_render");
  const auto [width, height] = scene.size;
  std::vector<cl::Buffer> buffers{cl::Buffer(compute.context, CL_MEM_WRITE_ONLY, scene.size.pixels() * 4)};
  kernel.setArg(0, buffers[0]);
  kernel.setArg(1, width);
  kernel.setArg(2, height);
  std::vector<float> weights = scene.snapshot->weights;
  float* next = weights.data();
  for (const std::size_t count : {32, 16, 48, 3}) {
    buffers.emplace_back(compute.context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, count * sizeof(float),
                         std::exchange(next, next + count));
    kernel.setArg(static_cast<cl_uint>(buffers.size() + 1), buffers.back());
  }
  kernel.setArg(7, static_cast<float>(scene.phase));
  const double milliseconds = median_of([&] {
    cl::Event done;
    compute.queue.enqueueNDRangeKernel(
        kernel, cl::NullRange,
        {std::size_t{16} * divide_up(width, 16), std::size_t{16} * divide_up(height, 16)}, {16, 16}, nullptr,
        &done);
    return compute.wait(done);
  });
  auto pixels = compute.read<std::uint8_t>(buffers[0], scene.size.pixels() * 4);
  const std::size_t row = std::size_t{width} * 4;
  for (std::size_t y = 0; y < height / 2; ++y)
    std::swap_ranges(&pixels[y * row], &pixels[(y + 1) * row], &pixels[(height - 1 - y) * row]);
  return record("loom", "original", scene, milliseconds, pixels);
}

int run(const Options& options) {
  const Compute compute(choose_device(list_devices(), options.device));
  const bool cpu = compute.device.traits.cpu;
  std::cout << std::format("{}\n{:<19} {:<9} {:<9} {:>10} {:>9} {:>6}\n", compute.device.name, "network",
                           "back end", "size", "ms", "GFLOP/s", "/255");
  Json rows = Json::array();
  for (const auto& [name, snapshot] : networks()) {
    const Size usual = cpu && name != "loom" ? Size{640, 480} : Size{1920, 1080};
    const Scene scene{snapshot, resolve_view(View::Auto, {snapshot}),
                      options.size.empty() ? usual : parse_size(options.size), phase};
    const auto wanted = [&](std::string_view backend) {
      return std::regex_search(std::format("{}/{}", name, backend), std::regex(options.only));
    };
    for (const Backend backend : backends_for(compute.device.traits)) {
      if (!wanted(backend_name(backend)) || (cpu && backend == Backend::portable)) continue;
      if (std::optional<KernelRun> kernel = KernelRun::make(compute, backend, scene)) {
        const double milliseconds = median_of([&] { return kernel->paint(scene); });
        rows.push_back(record(name, backend_name(backend), scene, milliseconds, kernel->pixels()));
      }
    }
    if (name == "loom" && !options.original.empty() && wanted("original"))
      rows.push_back(time_original(compute, options.original, scene));
  }
  if (!(
          std::ofstream(options.json)
          << Json{{"device", compute.device.name}, {"driver", compute.device.driver}, {"rows", rows}}.dump(2)
          << '\n')) {
    fail(Fault::Unavailable, "cannot write {}", options.json);
  }
  std::cout << "wrote " << options.json << '\n';
  if (std::ranges::any_of(rows, [](const Json& row) { return row["error_255"] > allowed_error; })) {
    fail(Fault::Invalid, "a picture is more than {}/255 away from float64", allowed_error);
  }
  return 0;
}

}  // namespace
}  // namespace loom::test

int main(int argc, char** argv) {
  try {
    CLI::App app("Times the generated kernels, and checks their pixels against float64.");
    loom::test::Options options;
    app.add_option("--device", options.device, "As for loom-renderer");
    app.add_option("--size", options.size,
                   "WxH (default: 1920x1080, but 640x480 for plain networks on a CPU)");
    app.add_option("--only", options.only, "A regular expression for NETWORK/BACKEND");
    app.add_option("--original", options.original,
                   "The original Pixel Loom kernel's source, to time beside the loom view");
    app.add_option("--json", options.json, "Where the results go")->capture_default_str();
    CLI11_PARSE(app, argc, argv);
    return loom::test::run(options);
  } catch (const std::exception& error) {
    std::cerr << "loom-bench: " << loom::explain(error) << '\n';
    return 1;
  }
}
