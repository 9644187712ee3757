// loom-bench: times each back end's kernel by CL events, and checks its pixels against float64.
#include <CLI/CLI.hpp>
#include <fstream>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>
#include <regex>

#include "renderer/analysis/outputs.hpp"
#include "renderer/views/check.hpp"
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
constexpr int allowed_error = 2;

using Networks = std::vector<std::pair<std::string, std::shared_ptr<Snapshot>>>;

Networks networks() {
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
          {"residual256x2", residual(256, 2)},
          {"relu512x4", mlp(Op::Relu, 512, 4)},
          {"relu1024x3", mlp(Op::Relu, 1024, 3)}};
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

constexpr std::string_view columns = "{:<18} {:<8} {:<8} {:>9} {:>10} {:>8} {:>5} {:>7} {:>8}\n";

/// What was measured of one kernel on one set of weights.
struct Row {
  std::string network;
  std::string_view backend;
  std::string_view weights;
  double milliseconds = 0;
  /// The error on the renderer's own samples, in 255ths. Past its tolerance the renderer uses float32.
  double sampled_error = 0;
  double build_seconds = 0;
};

Json record(const Row& row, const Scene& scene, std::span<const std::uint8_t> pixels) {
  const Graph& graph = scene.snapshot->network->graph;
  double multiplications = 0;
  for (const Node& node : graph.nodes())
    multiplications += node.op == Op::Linear ? static_cast<double>(graph[node.args[1]].size()) : 0;
  const double gflops =
      2 * multiplications * static_cast<double>(scene.size.pixels()) / row.milliseconds / 1e6;
  const int error =
      worst_channel_error(scene, pixels, std::min<std::size_t>(5000, 1'000'000'000 / graph.work()));
  std::cout << std::format(columns, row.network, row.backend, row.weights,
                           std::format("{}x{}", scene.size.width, scene.size.height),
                           std::format("{:.4f}", row.milliseconds), std::lround(gflops), error,
                           std::format("{:.2f}", row.sampled_error), std::format("{:.2f}", row.build_seconds))
            << std::flush;
  return {{"network", row.network},
          {"backend", row.backend},
          {"weights", row.weights},
          {"width", scene.size.width},
          {"height", scene.size.height},
          {"ms", row.milliseconds},
          {"gflops", gflops},
          {"error_255", error},
          {"sampled_error_255", row.sampled_error},
          {"build_s", row.build_seconds}};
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
  return record({"loom", "original", "random", milliseconds}, scene, pixels);
}

bool is_wanted(const Options& options, std::string_view network, std::string_view backend,
               std::string_view weights) {
  return std::regex_search(std::format("{}/{}/{}", network, backend, weights), std::regex(options.only));
}

/// Trains the wanted networks side by side, and leaves null for the others.
std::vector<std::shared_ptr<const Snapshot>> train_all(const Networks& all, const Device& device,
                                                       const Options& options) {
  std::vector<std::future<std::shared_ptr<Snapshot>>> jobs;
  for (const auto& [name, snapshot] : all) {
    const bool wanted = std::ranges::any_of(backends_for(device.traits), [&](Backend backend) {
      return is_wanted(options, name, backend_name(backend), "trained");
    });
    jobs.push_back(
        std::async(std::launch::async, [wanted, snapshot] { return wanted ? trained(*snapshot) : nullptr; }));
  }
  std::vector<std::shared_ptr<const Snapshot>> results;
  results.reserve(jobs.size());
  for (auto& job : jobs) results.push_back(job.get());
  return results;
}

/// Adds a row for each wanted back end and set of weights.
void time_network(const Compute& compute, const Options& options, const std::string& name,
                  const std::shared_ptr<const Snapshot>& random,
                  const std::shared_ptr<const Snapshot>& learnt, Json& rows) {
  const bool cpu = compute.device.traits.cpu;
  const Size usual = cpu && name != "loom" ? Size{640, 480} : Size{1920, 1080};
  Scene scene{random, resolve_view(View::Auto, {random}),
              options.size.empty() ? usual : parse_size(options.size), phase};
  if (name == "loom" && !options.original.empty() && is_wanted(options, name, "original", "random"))
    rows.push_back(time_original(compute, options.original, scene));

  for (const Backend backend : backends_for(compute.device.traits)) {
    std::vector<std::string_view> sets{"random", "trained"};
    std::erase_if(sets, [&](std::string_view weights) {
      return !is_wanted(options, name, backend_name(backend), weights);
    });
    if (sets.empty() || (cpu && backend == Backend::portable)) continue;

    const Clock::time_point start = Clock::now();
    std::optional<KernelRun> kernel = KernelRun::make(compute, backend, scene);
    if (!kernel) continue;
    // Some drivers finish building at the first launch.
    kernel->field(sampled(scene, {1, 1}));
    const Seconds building = Clock::now() - start;

    for (const std::string_view weights : sets) {
      scene.snapshot = weights == "random" ? random : learnt;
      const Scene samples = sampled({scene.snapshot, View::Rgb, {}});
      kernel->load(samples);
      const double sampled_error = worst_error(View::Rgb, kernel->field(samples), reference_field(samples));
      kernel->load(scene);
      const double milliseconds = median_of([&] { return kernel->paint(scene); });
      rows.push_back(
          record({name, backend_name(backend), weights, milliseconds, sampled_error, building.count()}, scene,
                 kernel->pixels()));
    }
  }
}

bool shows_a_wrong_picture(const Json& row) {
  const bool exact =
      row["backend"] == "original" || is_exact(parse_backend(row["backend"].get<std::string>()));
  return row["error_255"] > allowed_error && (exact || row["sampled_error_255"] <= sample_tolerance);
}

int run(const Options& options) {
  const Compute compute(choose_device(list_devices(), options.device));
  std::cout << compute.device.name << '\n'
            << std::format(columns, "network", "back end", "weights", "size", "ms", "GFLOP/s", "/255",
                           "samples", "build s");
  Json rows = Json::array();
  const Networks all = networks();
  const auto learnt = train_all(all, compute.device, options);
  for (std::size_t i = 0; i < all.size(); ++i)
    time_network(compute, options, all[i].first, all[i].second, learnt[i], rows);
  if (!(
          std::ofstream(options.json)
          << Json{{"device", compute.device.name}, {"driver", compute.device.driver}, {"rows", rows}}.dump(2)
          << '\n')) {
    fail(Fault::Unavailable, "cannot write {}", options.json);
  }
  std::cout << "wrote " << options.json << '\n';
  if (std::ranges::any_of(rows, shows_a_wrong_picture)) {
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
    app.add_option("--only", options.only, "A regular expression for NETWORK/BACKEND/WEIGHTS");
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
