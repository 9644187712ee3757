#include <ATen/ATen.h>

#include <numeric>

#include "publisher/app/files/onnx_node.hpp"

namespace loom {
namespace {

using at::Tensor;
using N = const OnnxNode&;

Tensor constant(N n) {
  if (n.proto.attribute_size() != 1) throw std::runtime_error("it needs one value");
  const onnx::AttributeProto& value = n.proto.attribute(0);
  if (value.name() == "value_float") return at::scalar_tensor(value.f(), at::kFloat);
  if (value.name() == "value_int") return at::scalar_tensor(value.i(), at::kLong);
  if (value.name() == "value_floats")
    return at::tensor(std::vector<float>(value.floats().begin(), value.floats().end()));
  return value.name() == "value_ints" ? at::tensor(n.integers("value_ints")) : tensor_of(value.t());
}

Tensor constant_of_shape(N n) {
  const Tensor value = n.attribute("value") ? tensor_of(n.attribute("value")->t()) : at::zeros({1});
  return value.reshape({}).expand(n.integers("", 0));
}

Tensor reshape(N n) {
  Integers shape = n.integers("shape", 1);
  for (std::int64_t d = 0; d < std::ssize(shape); ++d) {
    if (shape[d] == 0 && n.integer("allowzero", 0) == 0) shape[d] = n[0].size(d);
  }
  return n[0].reshape(shape);
}

Tensor flatten(N n) {
  const std::int64_t axis = n.integer("axis", 1);
  return n[0].reshape(
      {c10::multiply_integers(n[0].sizes().slice(0, axis < 0 ? axis + n[0].dim() : axis)), -1});
}

Tensor unsqueeze(N n) {
  Integers axes = n.integers("axes", 1);
  for (std::int64_t& axis : axes) axis = at::maybe_wrap_dim(axis, n[0].dim() + std::ssize(axes));
  std::ranges::sort(axes);
  Tensor x = n[0];
  for (const std::int64_t axis : axes) x = x.unsqueeze(axis);
  return x;
}

Tensor transpose(N n) {
  Integers order = n.integers("perm");
  for (std::int64_t d = n.attribute("perm") ? 0 : n[0].dim(); d-- > 0;) order.push_back(d);
  return n[0].permute(order);
}

OnnxResults split(N n) {
  const Integers sizes = n.integers("split", 1);
  const std::int64_t axis = n.integer("axis", 0);
  return sizes.empty() ? n[0].chunk(n.proto.output_size(), axis) : n[0].split_with_sizes(sizes, axis);
}

Tensor slice(N n) {
  const Integers starts = n.integers("starts", 1);
  const Integers ends = n.integers("ends", 2);
  const Integers axes = n.integers("axes", 3);
  const Integers steps = n.integers("steps", 4);
  Tensor x = n[0];
  for (std::int64_t i = 0; i < std::ssize(starts); ++i) {
    const std::int64_t axis = axes.empty() ? i : axes.at(i);
    const std::int64_t step = steps.empty() ? 1 : steps.at(i);
    // Backwards, place p is place -1 - p of the flipped tensor.
    x = step > 0 ? x.slice(axis, starts[i], ends.at(i), step)
                 : x.flip(axis).slice(axis, ~starts[i], ~ends.at(i), -step);
  }
  return x;
}

Tensor from_front(const Tensor& indices, std::int64_t size) {
  return at::where(indices < 0, indices + size, indices).to(at::kLong);
}

Tensor gather(const Tensor& x, const Tensor& indices, std::int64_t axis) {
  axis = at::maybe_wrap_dim(axis, x.dim());
  Integers shape = x.sizes().vec();
  shape.insert(shape.erase(shape.begin() + axis), indices.sizes().begin(), indices.sizes().end());
  return x.index_select(axis, from_front(indices, x.size(axis)).flatten()).reshape(shape);
}

/// The indices of GatherND and ScatterND, as places in x with its leading dimensions merged.
Tensor merged_places(const Tensor& x, const Tensor& indices) {
  Tensor places = at::zeros({}, at::kLong);
  for (std::int64_t d = 0; d < indices.size(-1); ++d)
    places = places * x.size(d) + from_front(indices.select(-1, d), x.size(d));
  return places;
}

Tensor scatter_nd(N n) {
  const Tensor merged = n[0].flatten(0, n[1].size(-1) - 1);
  Integers shape = merged.sizes().vec();
  shape[0] = -1;
  return merged.index_put({merged_places(n[0], n[1]).flatten()}, n[2].reshape(shape)).reshape(n[0].sizes());
}

Tensor scatter_elements(N n) {
  const std::int64_t axis = n.integer("axis", 0);
  return n[0].scatter(axis, from_front(n[1], n[0].size(axis)), n[2]);
}

Tensor pad(N n) {
  const Integers pads = n.integers("pads", 1);
  const Integers axes = n.integers("axes", 3);
  Integers last_first(2 * n[0].dim());
  for (std::int64_t i = 0, count = std::ssize(pads) / 2; i < count; ++i) {
    const std::int64_t from_end =
        n[0].dim() - 1 - at::maybe_wrap_dim(axes.empty() ? i : axes.at(i), n[0].dim());
    last_first[2 * from_end] = pads[i];
    last_first[2 * from_end + 1] = pads[count + i];
  }
  return at::constant_pad_nd(n[0], last_first, n.has(2) ? n[2].item() : n.number("value", 0));
}

}  // namespace

OnnxOps onnx_shape_ops() {
  return {
      {"Identity", [](N n) { return n[0]; }},
      {"Dropout", [](N n) { return n[0]; }},
      {"Cast", [](N n) { return n[0].to(scalar_type_of(n.integer("to", 0))); }},
      {"CastLike", [](N n) { return n[0].to(n[1].scalar_type()); }},
      {"Constant", constant},
      {"ConstantOfShape", constant_of_shape},
      {"Range", [](N n) { return at::arange(n[0].item(), n[1].item(), n[2].item(), n[0].options()); }},
      {"Shape",
       [](N n) {
         return at::tensor(n[0].sizes()).slice(0, n.integer("start", 0), n.integer("end", INT64_MAX));
       }},
      {"Size", [](N n) { return at::scalar_tensor(n[0].numel(), at::kLong); }},
      {"Reshape", reshape},
      {"Flatten", flatten},
      {"Squeeze",
       [](N n) {
         return n.integers("axes", 1).empty() ? n[0].squeeze() : n[0].squeeze(n.integers("axes", 1));
       }},
      {"Unsqueeze", unsqueeze},
      {"Transpose", transpose},
      {"Expand", [](N n) { return n[0].expand(at::infer_size(n[0].sizes(), n.integers("", 1))); }},
      {"Tile", [](N n) { return n[0].repeat(n.integers("", 1)); }},
      {"Concat", [](N n) { return at::cat(n.inputs, n.integer("axis", 0)); }},
      {"Split", split},
      {"Slice", slice},
      {"Pad", pad},
      {"Gather", [](N n) { return gather(n[0], n[1], n.integer("axis", 0)); }},
      {"GatherElements",
       [](N n) {
         return n[0].gather(n.integer("axis", 0), from_front(n[1], n[0].size(n.integer("axis", 0))));
       }},
      {"GatherND",
       [](N n) { return gather(n[0].flatten(0, n[1].size(-1) - 1), merged_places(n[0], n[1]), 0); }},
      {"ScatterND", scatter_nd},
      {"ScatterElements", scatter_elements},

      // ai.onnx.ml
      {"ArrayFeatureExtractor", [](N n) { return gather(n[0], n[1].flatten(), -1); }},
      {"ZipMap", [](N n) { return n[0]; }},
  };
}

}  // namespace loom
