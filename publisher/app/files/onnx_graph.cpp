#include "publisher/app/files/onnx_graph.hpp"

#include <format>
#include <ranges>
#include <set>

#include "pixelloom/detail/core.hpp"

namespace loom {
namespace {

std::string describe(const onnx::NodeProto& node) {
  return node.name().empty() ? std::format("ONNX op {}", node.op_type())
                             : std::format("ONNX op {} (node '{}')", node.op_type(), node.name());
}

/// Attributes that change an op's meaning, and that the ops here take at their defaults.
void refuse_variants(const OnnxNode& node) {
  for (const char* name : {"exclusive", "reverse", "select_last_index", "batch_dims", "broadcast"}) {
    if (node.integer(name, 0) != 0)
      throw std::runtime_error(std::format("{} is not supported with `{}`", describe(node.proto), name));
  }
  for (const auto& [name, usual] :
       {std::pair{"mode", "constant"}, {"reduction", "none"}, {"post_transform", "NONE"}}) {
    if (node.text(name, usual) != usual)
      throw std::runtime_error(
          std::format("{} is supported only with {}={}", describe(node.proto), name, usual));
  }
}

const at::Tensor& value_of(const OnnxGraph::Values& values, const std::string& name) {
  const auto found = values.find(name);
  if (found == values.end()) throw std::runtime_error(std::format("nothing gives the value '{}'", name));
  return found->second;
}

}  // namespace

OnnxGraph::Step OnnxGraph::step_for(const onnx::NodeProto& node) const {
  static const OnnxOps ops = [] {
    OnnxOps all = onnx_math_ops();
    all.merge(onnx_shape_ops());
    return all;
  }();
  const OnnxNode attributes{node, opset_, {}};
  Step step{node, {}, {}};
  if (node.op_type() == "If") {
    for (const char* name : {"then_branch", "else_branch"}) {
      const onnx::GraphProto& branch =
          attributes.attribute(name) ? attributes.attribute(name)->g() : onnx::GraphProto::default_instance();
      std::vector<std::string> outputs;
      for (const auto& output : branch.output()) outputs.push_back(output.name());
      step.branches.emplace_back(branch, outputs, opset_);
    }
    return step;
  }
  const auto found = ops.find(node.op_type());
  const bool standard = node.domain().empty() || node.domain() == "ai.onnx" || node.domain() == "ai.onnx.ml";
  if (found == ops.end() || !standard) throw std::runtime_error(describe(node) + " is not supported");
  refuse_variants(attributes);
  step.op = found->second;
  return step;
}

OnnxGraph::OnnxGraph(const onnx::GraphProto& graph, std::vector<std::string> outputs, std::int64_t opset)
    : outputs_(std::move(outputs)), opset_(opset) {
  std::set<std::string> needed(outputs_.begin(), outputs_.end());
  for (const onnx::NodeProto& node : std::views::reverse(graph.node())) {
    if (std::ranges::none_of(node.output(),
                             [&](const std::string& name) { return !name.empty() && needed.contains(name); }))
      continue;
    const Step& step = steps_.emplace_back(step_for(node));
    needed.insert(node.input().begin(), node.input().end());
    for (const OnnxGraph& branch : step.branches) needed.insert(branch.needs_.begin(), branch.needs_.end());
  }
  std::ranges::reverse(steps_);
  for (const onnx::TensorProto& tensor : graph.initializer()) {
    if (needed.contains(tensor.name())) initializers_[tensor.name()] = tensor_of(tensor);
  }
  needs_.assign(needed.begin(), needed.end());
}

std::vector<at::Tensor> OnnxGraph::run(Values values) const {
  values.insert(initializers_.begin(), initializers_.end());
  for (const Step& step : steps_) {
    try {
      OnnxNode node{step.node, opset_, {}};
      for (const std::string& name : step.node.input())
        node.inputs.push_back(name.empty() ? at::Tensor() : value_of(values, name));
      const OnnxResults results =
          step.op ? step.op(node) : step.branches[node[0].item<bool>() ? 0 : 1].run(values);
      for (int i = 0; i < std::min<int>(step.node.output_size(), static_cast<int>(results.size())); ++i)
        values[step.node.output(i)] = results[i];
    } catch (const std::exception& error) {
      throw std::runtime_error(describe(step.node) + ": " + detail::reason_of(error));
    }
  }
  std::vector<at::Tensor> results;
  results.reserve(outputs_.size());
  for (const std::string& name : outputs_) results.push_back(value_of(values, name));
  return results;
}

}  // namespace loom
