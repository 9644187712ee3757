// Fits an ONNX model's inputs and outputs to a function of [N, inputs].
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <onnx/inliner/inliner.h>

#include <format>
#include <fstream>

#include "publisher/app/files/loaded_model.hpp"
#include "publisher/app/files/onnx_graph.hpp"

namespace loom {
namespace {

constexpr std::int64_t most_inputs = 16384;

struct Port {
  std::string name;
  at::ScalarType type;
  /// The shape of one point.
  Integers point;
  /// The first dimension: 0 if it is free, and -1 if the input is a single point.
  std::int64_t batch;
};

Port port_of(const onnx::ValueInfoProto& input) {
  const auto& type = input.type().tensor_type();
  Integers sizes;
  for (const auto& dim : type.shape().dim()) sizes.push_back(std::max<std::int64_t>(dim.dim_value(), 0));
  const bool single = sizes.size() == 1 && sizes[0] > 0;
  double count = 1;
  for (std::size_t d = single ? 0 : 1; d < sizes.size(); ++d) count *= static_cast<double>(sizes[d]);
  if (sizes.empty() || count == 0 || count > most_inputs) {
    throw std::runtime_error(
        std::format("input '{}' must have a batch dimension and then fixed sizes, of up to {} values",
                    input.name(), most_inputs));
  }
  return {input.name(),
          scalar_type_of(type.elem_type()),
          {sizes.begin() + (single ? 0 : 1), sizes.end()},
          single ? -1 : sizes[0]};
}

std::vector<Port> ports_of(const onnx::GraphProto& graph) {
  std::vector<Port> ports;
  for (const auto& input : graph.input()) {
    // Old exporters list the weights as inputs too.
    if (std::ranges::none_of(graph.initializer(),
                             [&](const auto& tensor) { return tensor.name() == input.name(); }))
      ports.push_back(port_of(input));
  }
  if (ports.empty()) throw std::runtime_error("the model has no inputs");
  return ports;
}

/// A classifier's labels are left out in favour of its probabilities.
std::vector<std::string> shown_outputs(const onnx::GraphProto& graph) {
  std::vector<std::string> all;
  std::vector<std::string> continuous;
  for (const auto& output : graph.output()) {
    const auto type = output.type().tensor_type().elem_type();
    const bool label = type == onnx::TensorProto::STRING || type == onnx::TensorProto::INT64 ||
                       type == onnx::TensorProto::INT32 || type == onnx::TensorProto::BOOL;
    all.push_back(output.name());
    if (!label) continuous.push_back(output.name());
  }
  return continuous.empty() ? all : continuous;
}

struct Runner {
  std::shared_ptr<const OnnxGraph> graph;
  std::vector<Port> ports;

  [[nodiscard]] std::vector<at::Tensor> whole_batch(const at::Tensor& points, bool batched = true) const {
    OnnxGraph::Values values;
    std::int64_t column = 0;
    for (const Port& port : ports) {
      const std::int64_t width = c10::multiply_integers(port.point);
      Integers shape = port.point;
      if (batched) shape.insert(shape.begin(), points.size(0));
      values[port.name] =
          points.narrow(1, std::exchange(column, column + width), width).reshape(shape).to(port.type);
    }
    return graph->run(std::move(values));
  }

  /// For a model that was exported at one batch size, and has that built into its reshapes.
  [[nodiscard]] std::vector<at::Tensor> fixed_batches(const at::Tensor& points) const {
    const std::int64_t size = std::max<std::int64_t>(ports[0].batch, 1);
    const std::int64_t rows = points.size(0);
    std::vector<std::vector<at::Tensor>> parts;
    for (std::int64_t first = 0; first < rows; first += size) {
      const std::vector<at::Tensor> outputs = whole_batch(
          points.index_select(0, at::arange(first, first + size).clamp_max(rows - 1)), ports[0].batch > 0);
      parts.resize(outputs.size());
      for (std::size_t i = 0; i < outputs.size(); ++i) parts[i].push_back(outputs[i].reshape({size, -1}));
    }
    std::vector<at::Tensor> outputs;
    outputs.reserve(parts.size());
    for (const auto& batches : parts) outputs.push_back(at::cat(batches).narrow(0, 0, rows));
    return outputs;
  }
};

void name_values(std::vector<std::string>& names, const std::string& name, std::int64_t count) {
  const std::string stem = name.substr(0, 100);
  for (std::int64_t i = 0; i < count; ++i)
    names.push_back(count == 1 ? stem : std::format("{}[{}]", stem, i));
}

}  // namespace

LoadedModel load_onnx(const std::filesystem::path& path, std::vector<std::filesystem::path>& sources) {
  onnx::ModelProto proto;
  std::ifstream file(path, std::ios::binary);
  // The list of opsets follows the graph, so a file cut between the two lacks it.
  if (!proto.ParseFromIstream(&file) || !proto.has_graph() || proto.opset_import().empty()) {
    throw std::runtime_error("it is neither ONNX nor TorchScript, or it is cut short");
  }
  const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
  if (proto.functions_size() > 0) onnx::inliner::InlineLocalFunctions(proto);
  for (onnx::TensorProto& tensor : *proto.mutable_graph()->mutable_initializer())
    read_external_data(tensor, folder, sources);
  for (onnx::NodeProto& node : *proto.mutable_graph()->mutable_node()) {
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_t()) read_external_data(*attribute.mutable_t(), folder, sources);
    }
  }
  std::int64_t opset = 0;
  for (const auto& entry : proto.opset_import())
    opset = entry.domain().empty() || entry.domain() == "ai.onnx" ? entry.version() : opset;

  const std::vector<std::string> outputs = shown_outputs(proto.graph());
  const Runner runner{std::make_shared<OnnxGraph>(proto.graph(), outputs, opset), ports_of(proto.graph())};
  LoadedModel model;
  model.outputs = outputs;
  model.named_weights.assign(runner.graph->initializers().begin(), runner.graph->initializers().end());
  for (const Port& port : runner.ports)
    name_values(model.inputs, port.name, c10::multiply_integers(port.point));
  const std::int64_t batch = runner.ports[0].batch;
  if (batch >= 0)
    model.forwards.emplace_back([runner](const at::Tensor& points) { return runner.whole_batch(points); });
  if (batch != 0)
    model.forwards.emplace_back([runner](const at::Tensor& points) { return runner.fixed_batches(points); });
  return model;
}

}  // namespace loom
