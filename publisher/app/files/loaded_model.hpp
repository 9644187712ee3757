#pragma once

#include <ATen/core/Tensor.h>

#include <filesystem>
#include <functional>
#include <vector>

namespace loom {

/// A model from a file, as a function that makes ATen calls, so that it is captured like any other.
struct LoadedModel {
  using Forward = std::function<std::vector<at::Tensor>(const at::Tensor&)>;

  /// Ways to run it, to be tried in order.
  std::vector<Forward> forwards;
  /// Their names, where the file gives them.
  std::vector<std::string> inputs;
  /// Where it does not: the weights, which hint at the number of inputs.
  std::vector<at::Tensor> parameters;
  std::vector<std::pair<std::string, at::Tensor>> named_weights;
  /// The name of each tensor that it returns, where the file gives them.
  std::vector<std::string> outputs;
};

/// Tells the format from the content. Adds to `sources` each other file that it needs, even if it throws.
LoadedModel load_model(const std::filesystem::path& path, std::vector<std::filesystem::path>& sources);

LoadedModel load_onnx(const std::filesystem::path& path, std::vector<std::filesystem::path>& sources);
LoadedModel load_torchscript(const std::filesystem::path& path);

inline constexpr std::string_view how_to_export =
    "export the model with torch.onnx.export(model, (example,), \"model.onnx\"), or watch it from Python "
    "with pixelloom.watch(model)";

}  // namespace loom
