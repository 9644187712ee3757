#pragma once

#include <unordered_map>

#include "publisher/app/files/onnx_node.hpp"

namespace loom {

/// Runs an ONNX graph as ATen calls.
class OnnxGraph {
 public:
  using Values = std::unordered_map<std::string, at::Tensor>;

  /// Keeps only what `outputs` need, and throws if that holds an operator that is not supported.
  OnnxGraph(const onnx::GraphProto& graph, std::vector<std::string> outputs, std::int64_t opset);

  /// `values` holds the graph's inputs.
  [[nodiscard]] std::vector<at::Tensor> run(Values values) const;
  [[nodiscard]] const Values& initializers() const { return initializers_; }

 private:
  struct Step {
    onnx::NodeProto node;
    /// Empty for If.
    OnnxOps::mapped_type op;
    /// Of If: then, else.
    std::vector<OnnxGraph> branches;
  };
  [[nodiscard]] Step step_for(const onnx::NodeProto& node) const;

  std::vector<std::string> outputs_;
  std::int64_t opset_;
  Values initializers_;
  std::vector<Step> steps_;
  /// What it reads from outside.
  std::vector<std::string> needs_;
};

}  // namespace loom
