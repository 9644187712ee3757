#include <caffe2/serialize/inline_container.h>
#include <torch/csrc/jit/api/module.h>
#include <torch/csrc/jit/runtime/graph_executor.h>
#include <torch/csrc/jit/serialization/import.h>

#include <format>
#include <fstream>

#include "publisher/app/files/loaded_model.hpp"

namespace loom {
namespace {

void append_tensors(const c10::IValue& value, std::vector<at::Tensor>& to) {
  if (value.isTensor()) {
    to.push_back(value.toTensor());
  } else if (value.isTuple()) {
    for (const c10::IValue& item : value.toTupleRef().elements()) append_tensors(item, to);
  } else if (value.isList()) {
    for (const c10::IValue& item : value.toListRef()) append_tensors(item, to);
  } else if (value.isGenericDict()) {
    for (const auto& item : value.toGenericDict()) append_tensors(item.value(), to);
  } else if (!value.isNone()) {
    throw std::runtime_error("the model returns a " + value.tagKind() + ", where tensors are needed");
  }
}

/// torch.save and torch.export write zip archives too.
void require_torchscript(const std::string& bytes) {
  std::istringstream stream(bytes);
  std::optional<caffe2::serialize::PyTorchStreamReader> archive;
  try {
    archive.emplace(&stream);
  } catch (const c10::Error&) {
    throw std::runtime_error("it is a zip archive that is cut short, or that PyTorch did not write");
  }
  if (archive->hasRecord("constants.pkl")) return;
  throw std::runtime_error(
      std::format("{}; {}",
                  archive->hasRecord("data.pkl")
                      ? "it is from torch.save: a state dict holds weights but no activations, and a pickled "
                        "module could run any code and is never opened"
                      : "it is a PyTorch archive, but not TorchScript",
                  how_to_export));
}

}  // namespace

LoadedModel load_torchscript(const std::filesystem::path& path) {
  // Read once, so that what was checked is what is loaded.
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  require_torchscript(bytes.str());
  std::istringstream stream(std::move(bytes).str());
  torch::jit::Module module = torch::jit::load(stream, at::kCPU);
  if (module.hasattr("training")) module.eval();

  LoadedModel model;
  for (const at::Tensor& parameter : module.parameters()) model.parameters.push_back(parameter);
  for (const auto& [name, tensor] : module.named_parameters()) model.named_weights.emplace_back(name, tensor);
  for (const auto& [name, tensor] : module.named_buffers()) model.named_weights.emplace_back(name, tensor);
  model.forwards.emplace_back([module](const at::Tensor& input) mutable {
    // Fused kernels would bypass the dispatcher, and with it the recorder.
    const torch::jit::GraphOptimizerEnabledGuard unoptimised(false);
    std::vector<at::Tensor> outputs;
    append_tensors(module.forward({input}), outputs);
    return outputs;
  });
  return model;
}

}  // namespace loom
