#pragma once

#include <ATen/core/Tensor.h>
#include <onnx/onnx_pb.h>

#include <filesystem>

namespace loom {

/// Throws for strings, complex numbers and types below 16 bits that are not integers.
at::ScalarType scalar_type_of(std::int64_t onnx_type);

/// Moves a tensor's external data, if it has any, into the tensor. The file is added to `sources` first.
void read_external_data(onnx::TensorProto& tensor, const std::filesystem::path& folder,
                        std::vector<std::filesystem::path>& sources);

at::Tensor tensor_of(const onnx::TensorProto& tensor);

}  // namespace loom
