#pragma once

#include <map>
#include <optional>

#include "publisher/app/files/onnx_tensors.hpp"

namespace loom {

using Integers = std::vector<std::int64_t>;

/// An ONNX node with its inputs' values.
struct OnnxNode {
  const onnx::NodeProto& proto;
  /// Of the default domain.
  std::int64_t opset;
  /// Undefined for one that is left out.
  std::vector<at::Tensor> inputs;

  [[nodiscard]] bool has(std::size_t input) const { return input < inputs.size() && inputs[input].defined(); }
  const at::Tensor& operator[](std::size_t input) const {
    if (!has(input)) throw std::runtime_error("input " + std::to_string(input) + " is missing");
    return inputs[input];
  }

  [[nodiscard]] const onnx::AttributeProto* attribute(std::string_view name) const {
    for (const auto& each : proto.attribute()) {
      if (each.name() == name) return &each;
    }
    return nullptr;
  }
  [[nodiscard]] std::int64_t integer(std::string_view name, std::int64_t otherwise) const {
    return attribute(name) ? attribute(name)->i() : otherwise;
  }
  [[nodiscard]] double number(std::string_view name, double otherwise) const {
    return attribute(name) ? attribute(name)->f() : otherwise;
  }
  [[nodiscard]] std::string text(std::string_view name, const std::string& otherwise) const {
    return attribute(name) ? attribute(name)->s() : otherwise;
  }

  /// Later opsets moved many lists from an attribute to an input. Empty if it is in neither.
  [[nodiscard]] Integers integers(std::string_view name, std::size_t input = SIZE_MAX) const {
    if (const auto* found = attribute(name)) return {found->ints().begin(), found->ints().end()};
    if (!has(input)) return {};
    const at::Tensor values = inputs[input].to(at::kLong).contiguous();
    return {values.const_data_ptr<std::int64_t>(), values.const_data_ptr<std::int64_t>() + values.numel()};
  }
};

// NOLINTBEGIN(google-explicit-constructor)
struct OnnxResults : std::vector<at::Tensor> {
  OnnxResults(std::vector<at::Tensor> several) : std::vector<at::Tensor>(std::move(several)) {}
  OnnxResults(at::Tensor only) : std::vector<at::Tensor>{std::move(only)} {}
};
// NOLINTEND(google-explicit-constructor)

/// ONNX operators as ATen calls, by name.
using OnnxOps = std::map<std::string_view, std::function<OnnxResults(const OnnxNode&)>>;

OnnxOps onnx_math_ops();
OnnxOps onnx_shape_ops();

}  // namespace loom
