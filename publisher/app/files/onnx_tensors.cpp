#include "publisher/app/files/onnx_tensors.hpp"

#include <ATen/ops/empty.h>
#include <onnx/checker.h>

#include <format>
#include <fstream>

namespace loom {
namespace {

using onnx::TensorProto;

/// As the core's limit on weights.
constexpr double most_elements = 1 << 24;

std::int64_t element_count(const TensorProto& tensor) {
  double count = 1;
  for (const std::int64_t size : tensor.dims()) count *= size < 0 ? INFINITY : static_cast<double>(size);
  if (!(count <= most_elements)) {
    throw std::runtime_error(
        std::format("tensor {} has {:.0f} values; the limit is {:.0f}", tensor.name(), count, most_elements));
  }
  return static_cast<std::int64_t>(count);
}

template <class Field>
at::Tensor from_field(const Field& field) {
  using T = Field::value_type;
  at::Tensor values = at::empty({field.size()}, c10::CppTypeToScalarType<T>::value);
  std::copy(field.begin(), field.end(), values.data_ptr<T>());
  return values;
}

at::Tensor flat_values(const TensorProto& tensor, at::ScalarType type) {
  if (tensor.has_raw_data()) {
    at::Tensor values =
        at::empty({static_cast<std::int64_t>(tensor.raw_data().size() / c10::elementSize(type))}, type);
    tensor.raw_data().copy(static_cast<char*>(values.data_ptr()), values.nbytes());
    return values;
  }
  if (type == at::kFloat) return from_field(tensor.float_data());
  if (type == at::kDouble) return from_field(tensor.double_data());
  if (type == at::kLong) return from_field(tensor.int64_data());
  // The field holds the bits of 16-bit floats, and the values of everything else.
  return at::isFloatingType(type) ? from_field(tensor.int32_data()).to(at::kShort).view(type)
                                  : from_field(tensor.int32_data()).to(type);
}

}  // namespace

at::ScalarType scalar_type_of(std::int64_t onnx_type) {
  switch (onnx_type) {
    case TensorProto::FLOAT: return at::kFloat;
    case TensorProto::DOUBLE: return at::kDouble;
    case TensorProto::FLOAT16: return at::kHalf;
    case TensorProto::BFLOAT16: return at::kBFloat16;
    case TensorProto::BOOL: return at::kBool;
    case TensorProto::UINT8: return at::kByte;
    case TensorProto::INT8: return at::kChar;
    case TensorProto::INT16: return at::kShort;
    case TensorProto::INT32: return at::kInt;
    case TensorProto::INT64: return at::kLong;
    default:
      throw std::runtime_error(std::format("tensors of type {} are not supported",
                                           TensorProto::DataType_Name(static_cast<int>(onnx_type))));
  }
}

void read_external_data(TensorProto& tensor, const std::filesystem::path& folder,
                        std::vector<std::filesystem::path>& sources) {
  if (tensor.data_location() != TensorProto::EXTERNAL) return;
  std::string location;
  std::int64_t offset = 0;
  for (const auto& entry : tensor.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") std::istringstream(entry.value()) >> offset;
  }
  if (std::ranges::find(sources, folder / location) == sources.end()) sources.push_back(folder / location);
  // This refuses a place outside the model's folder.
  std::ifstream file(onnx::checker::resolve_external_data_location(folder.string(), location, tensor.name()),
                     std::ios::binary);
  std::string bytes(element_count(tensor) * c10::elementSize(scalar_type_of(tensor.data_type())), 0);
  if (!file.seekg(offset).read(bytes.data(), std::ssize(bytes))) {
    throw std::runtime_error(std::format("its data file {} is cut short", location));
  }
  tensor.set_raw_data(std::move(bytes));
}

at::Tensor tensor_of(const TensorProto& tensor) {
  const at::Tensor values = flat_values(tensor, scalar_type_of(tensor.data_type()));
  if (values.numel() != element_count(tensor)) {
    throw std::runtime_error(std::format("tensor {} has {} values where its shape needs {}", tensor.name(),
                                         values.numel(), element_count(tensor)));
  }
  return values.reshape(std::vector<std::int64_t>(tensor.dims().begin(), tensor.dims().end()));
}

}  // namespace loom
