#include "publisher/app/files/serve.hpp"

#include <spdlog/spdlog.h>

#include <charconv>
#include <format>
#include <ranges>

#include "pixelloom/torch.hpp"
#include "publisher/app/files/loaded_model.hpp"
#include "publisher/app/stop.hpp"

namespace loom {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds poll_interval{100};

/// Shows the watch the model's weights, from which it can tell the number of inputs.
class FileModule : public torch::nn::Module {
 public:
  FileModule(LoadedModel::Forward forward, const std::vector<at::Tensor>& weights)
      : Module("the model"), forward_(std::move(forward)) {
    for (const at::Tensor& weight : weights)
      register_parameter(std::to_string(parameters().size()), weight, false);
  }
  std::vector<at::Tensor> forward(const at::Tensor& points) { return forward_(points); }

 private:
  LoadedModel::Forward forward_;
};

Inputs parse_inputs(const std::vector<std::string>& texts) {
  Inputs inputs;
  for (const std::string& text : texts) {
    const auto bad = [&] {
      return std::runtime_error(std::format("--inputs {} is neither a count nor NAME:LOW:HIGH[:BASE]", text));
    };
    const auto number = [&](auto part, auto value) {
      const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), value);
      if (error != std::errc{} || end != part.data() + part.size()) throw bad();
      return value;
    };
    std::vector<std::string> parts;
    for (const auto part : std::views::split(text, ':')) parts.emplace_back(part.begin(), part.end());
    if (parts.size() == 1 && texts.size() == 1) return {number(text, std::uint16_t{})};
    if (parts.size() != 3 && parts.size() != 4) throw bad();
    inputs.push_back({parts[0], number(parts[1], 0.0), number(parts[2], 0.0),
                      parts.size() == 4 ? number(parts[3], 0.0) : NAN});
  }
  return inputs;
}

/// Calls `use` with each way to run the model, until one is not refused.
void try_each_way(const LoadedModel& loaded, const std::function<void(detail::Model)>& use) {
  for (std::size_t way = 0;; ++way) {
    try {
      auto model =
          detail::Model::of(std::make_shared<FileModule>(loaded.forwards.at(way), loaded.parameters));
      model.set_names({loaded.named_weights, loaded.outputs});
      return use(std::move(model));
    } catch (const WatchError&) {
      if (way + 1 == loaded.forwards.size()) throw;
    }
  }
}

std::unique_ptr<Watch> watch_model(const LoadedModel& model, WatchOptions options) {
  if (!model.inputs.empty()) {
    if (options.inputs.size() > model.inputs.size()) {
      throw std::runtime_error(
          std::format("it has {} inputs, and --inputs gives {}", model.inputs.size(), options.inputs.size()));
    }
    options.inputs.resize(model.inputs.size());
    for (std::size_t i = 0; i < model.inputs.size(); ++i) {
      if (options.inputs[i].name.empty()) options.inputs[i].name = model.inputs[i];
    }
  }
  std::unique_ptr<Watch> watch;
  try_each_way(model, [&](detail::Model each) { watch = std::make_unique<Watch>(std::move(each), options); });
  return watch;
}

/// Changes whenever one of the files does.
using Stamp = std::vector<std::pair<fs::file_time_type, std::uintmax_t>>;

Stamp stamp_of(const std::vector<fs::path>& files) {
  Stamp stamp;
  stamp.reserve(files.size());
  std::error_code missing;
  for (const fs::path& file : files)
    stamp.emplace_back(fs::last_write_time(file, missing), fs::file_size(file, missing));
  return stamp;
}

class Server {
 public:
  explicit Server(const FileOptions& options)
      : options_(options),
        watch_options_{
            .name = options.name.empty() ? options.path.stem().string().substr(0, 128) : options.name,
            .inputs = parse_inputs(options.inputs),
            .view = options.view,
            .endpoint = options.endpoint},
        files_{options.path} {}

  /// Loads once the files have changed and then stood still for one poll.
  void poll() {
    const Stamp now = stamp_of(files_);
    if (std::exchange(seen_, now) != now || now == tried_) return;
    tried_ = now;
    try {
      load();
    } catch (const std::exception& error) {
      spdlog::warn("{}; waiting for it to change", error.what());
    }
  }

  void load() {
    try {
      const std::vector<fs::path> known = std::exchange(files_, {options_.path});
      const LoadedModel model = load_model(options_.path, files_);
      // What was read while a file changed may mix two versions. Data files come to light only by reading.
      if (options_.watch && (known != files_ || stamp_of(files_) != tried_)) return;
      if (!continue_run(model)) watch_ = watch_model(model, watch_options_);
      inputs_ = model.inputs;
      watch_->publish(version_);
      spdlog::info("serving {} as '{}', step {}", options_.path.string(), watch_options_.name, version_++);
    } catch (const std::exception& error) {
      throw std::runtime_error(
          std::format("cannot show {}: {}", options_.path.string(), detail::reason_of(error)));
    }
  }

 private:
  /// A TorchScript model shows that its inputs have changed only by failing on the old ones.
  bool continue_run(const LoadedModel& model) {
    if (!watch_ || model.inputs != inputs_) return false;
    try {
      try_each_way(model, [&](detail::Model each) { watch_->replace(std::move(each)); });
      return true;
    } catch (const WatchError&) {
      return false;
    }
  }

  const FileOptions& options_;
  WatchOptions watch_options_;
  std::vector<fs::path> files_;
  Stamp seen_;
  Stamp tried_;
  std::int64_t version_ = 0;
  std::unique_ptr<Watch> watch_;
  std::vector<std::string> inputs_;
};

}  // namespace

void serve_file(const FileOptions& options) {
  Server server(options);
  if (!options.watch) server.load();
  for (; stop_requested == 0; std::this_thread::sleep_for(poll_interval)) {
    if (options.watch) server.poll();
  }
}

}  // namespace loom
