#include <ATen/ATen.h>

#include <cfloat>
#include <numeric>

#include "publisher/app/files/onnx_node.hpp"

namespace loom {
namespace {

using at::Tensor;
using N = const OnnxNode&;

auto unary(Tensor (*function)(const Tensor&)) {
  return [function](N n) { return function(n[0]); };
}

/// Over two inputs or, as Sum and Max allow, any number.
auto folding(Tensor (*function)(const Tensor&, const Tensor&)) {
  return [function](N n) {
    Tensor result = n[0];
    for (std::size_t i = 1; i < n.inputs.size(); ++i) result = function(result, n[i]);
    return result;
  };
}

Integers dims_from(std::int64_t first, const Tensor& x) {
  first = at::maybe_wrap_dim(first, x.dim());
  Integers dims(std::max<std::int64_t>(x.dim() - first, 0));
  std::iota(dims.begin(), dims.end(), first);
  return dims;
}

auto reducing(Tensor (*function)(const Tensor&, const Integers&, bool)) {
  return [function](N n) {
    const Integers axes = n.integers("axes", 1);
    if (axes.empty() && n.integer("noop_with_empty_axes", 0) != 0) return n[0];
    return function(n[0], axes.empty() ? dims_from(0, n[0]) : axes, n.integer("keepdims", 1) != 0);
  };
}

Tensor product(const Tensor& x, const Integers& axes, bool keep) {
  Tensor result = x;
  for (const std::int64_t axis : axes) result = result.prod(axis, true);
  return keep ? result : result.squeeze(axes);
}

/// Before opset 13 it ran over all dimensions from the axis on.
auto softmax_like(Tensor (*function)(const Tensor&, std::int64_t, std::optional<at::ScalarType>)) {
  return [function](N n) {
    if (n.opset >= 13) return function(n[0], n.integer("axis", -1), {});
    return function(n[0].flatten(n.integer("axis", 1)), -1, {}).reshape(n[0].sizes());
  };
}

Tensor gemm(N n) {
  const Tensor a = n.integer("transA", 0) != 0 ? n[0].t() : n[0];
  const Tensor b = n.integer("transB", 0) != 0 ? n[1].t() : n[1];
  return n.has(2) ? at::addmm(n[2], a, b, n.number("beta", 1), n.number("alpha", 1))
                  : a.mm(b) * n.number("alpha", 1);
}

Tensor clip(N n) {
  if (n.opset < 11) return n[0].clamp(n.number("min", -FLT_MAX), n.number("max", FLT_MAX));
  const Tensor raised = n.has(1) ? at::maximum(n[0], n[1]) : n[0];
  return n.has(2) ? at::minimum(raised, n[2]) : raised;
}

/// Small whole exponents become multiplications.
Tensor power(N n) {
  const bool plain = n[1].numel() == 1 && n[1].dim() <= n[0].dim();
  return (plain ? n[0].pow(n[1].item()) : n[0].pow(n[1])).to(n[0].scalar_type());
}

Tensor normalised(N n, bool centre) {
  const Integers dims = dims_from(n.integer("axis", -1), n[0]);
  const Tensor x = centre ? n[0] - n[0].mean(dims, true) : n[0];
  const Tensor scaled = x * (x.square().mean(dims, true) + n.number("epsilon", 1e-5)).rsqrt() * n[1];
  return n.has(2) ? scaled + n[2] : scaled;
}

Tensor floats(N n, std::string_view name) {
  const auto* found = n.attribute(name);
  if (found == nullptr) throw std::runtime_error("attribute " + std::string(name) + " is missing");
  return at::tensor(std::vector<float>(found->floats().begin(), found->floats().end()));
}

Tensor unit_rows(N n) {
  const std::string norm = n.text("norm", "MAX");
  const Tensor size = norm == "MAX" ? n[0].abs().amax(-1, true) : n[0].norm(norm == "L1" ? 1 : 2, -1, true);
  return at::where(size == 0, n[0], n[0] / size);
}

Tensor imputed(N n) {
  const double missing = n.number("replaced_value_float", 0);
  return at::where(std::isnan(missing) ? n[0].isnan() : n[0] == missing, floats(n, "imputed_value_floats"),
                   n[0]);
}

}  // namespace

OnnxOps onnx_math_ops() {
  using T = const Tensor&;
  using A = const Integers&;
  return {
      {"Gemm", gemm},
      {"MatMul", folding(at::matmul)},
      {"Einsum", [](N n) { return at::einsum(n.text("equation", ""), n.inputs); }},
      {"BatchNormalization",
       [](N n) {
         return at::batch_norm(n[0], n[1], n[2], n[3], n[4], n.integer("training_mode", 0) != 0, 0,
                               n.number("epsilon", 1e-5), false);
       }},
      {"InstanceNormalization",
       [](N n) { return at::group_norm(n[0], n[0].size(1), n[1], n[2], n.number("epsilon", 1e-5)); }},
      {"LayerNormalization", [](N n) { return normalised(n, true); }},
      {"RMSNormalization", [](N n) { return normalised(n, false); }},
      {"LpNormalization",
       [](N n) { return n[0] / n[0].norm(n.integer("p", 2), n.integer("axis", -1), true); }},

      {"Add", folding([](T a, T b) { return a + b; })},
      {"Sum", folding([](T a, T b) { return a + b; })},
      {"Sub", folding([](T a, T b) { return a - b; })},
      {"Mul", folding(at::mul)},
      {"Div", folding([](T a, T b) { return a.is_floating_point() ? a / b : a.div(b, "trunc"); })},
      {"Mod", [](N n) { return n.integer("fmod", 0) != 0 ? n[0].fmod(n[1]) : n[0].remainder(n[1]); }},
      {"Pow", power},
      {"Max", folding(at::maximum)},
      {"Min", folding(at::minimum)},
      {"Clip", clip},
      {"Where", [](N n) { return at::where(n[0], n[1], n[2]); }},
      {"Less", folding(at::lt)},
      {"LessOrEqual", folding(at::le)},
      {"Greater", folding(at::gt)},
      {"GreaterOrEqual", folding(at::ge)},
      {"Equal", folding(at::eq)},
      {"And", folding(at::logical_and)},
      {"Or", folding(at::logical_or)},
      {"Xor", folding(at::logical_xor)},
      {"Not", unary(at::logical_not)},
      {"IsNaN", unary(at::isnan)},
      {"Neg", unary(at::neg)},
      {"Abs", unary(at::abs)},
      {"Sign", unary(at::sign)},
      {"Floor", unary(at::floor)},
      {"Ceil", unary(at::ceil)},
      {"Round", unary(at::round)},
      {"Reciprocal", unary(at::reciprocal)},
      {"Sqrt", unary(at::sqrt)},
      {"Exp", unary(at::exp)},
      {"Log", unary(at::log)},
      {"Erf", unary(at::erf)},
      {"Sin", unary(at::sin)},
      {"Cos", unary(at::cos)},
      {"Tan", unary(at::tan)},
      {"Sinh", unary(at::sinh)},
      {"Cosh", unary(at::cosh)},
      {"Asin", unary(at::asin)},
      {"Acos", unary(at::acos)},
      {"Atan", unary(at::atan)},
      {"Atanh", unary(at::atanh)},

      {"Relu", unary(at::relu)},
      {"Tanh", unary(at::tanh)},
      {"Sigmoid", unary(at::sigmoid)},
      {"Mish", unary(at::mish)},
      {"HardSwish", unary(at::hardswish)},
      {"Swish", [](N n) { return n[0] * (n[0] * n.number("alpha", 1)).sigmoid(); }},
      {"Softplus", [](N n) { return at::softplus(n[0]); }},
      {"Softsign", [](N n) { return n[0] / (1 + n[0].abs()); }},
      {"LeakyRelu", [](N n) { return at::leaky_relu(n[0], n.number("alpha", 0.01)); }},
      {"PRelu", [](N n) { return at::where(n[0] > 0, n[0], n[0] * n[1]); }},
      {"ThresholdedRelu", [](N n) { return at::threshold(n[0], n.number("alpha", 1), 0); }},
      {"Elu", [](N n) { return at::elu(n[0], n.number("alpha", 1)); }},
      {"Celu", [](N n) { return at::celu(n[0], n.number("alpha", 1)); }},
      {"Selu",
       [](N n) {
         return at::elu(n[0], n.number("alpha", 1.67326319217681884765625),
                        n.number("gamma", 1.05070102214813232421875));
       }},
      {"Gelu", [](N n) { return at::gelu(n[0], n.text("approximate", "none")); }},
      {"HardSigmoid",
       [](N n) { return (n[0] * n.number("alpha", 0.2) + n.number("beta", 0.5)).clamp(0, 1); }},
      {"Softmax", softmax_like(at::softmax)},
      {"LogSoftmax", softmax_like(at::log_softmax)},

      {"ReduceSum", reducing([](T x, A axes, bool keep) { return x.sum(axes, keep); })},
      {"ReduceMean", reducing([](T x, A axes, bool keep) { return x.mean(axes, keep); })},
      {"ReduceMax", reducing([](T x, A axes, bool keep) { return x.amax(axes, keep); })},
      {"ReduceMin", reducing([](T x, A axes, bool keep) { return x.amin(axes, keep); })},
      {"ReduceL1", reducing([](T x, A axes, bool keep) { return x.norm(1, axes, keep); })},
      {"ReduceL2", reducing([](T x, A axes, bool keep) { return x.norm(2, axes, keep); })},
      {"ReduceSumSquare", reducing([](T x, A axes, bool keep) { return x.square().sum(axes, keep); })},
      {"ReduceLogSumExp", reducing([](T x, A axes, bool keep) { return x.logsumexp(axes, keep); })},
      {"ReduceProd", reducing(product)},
      {"ArgMax", [](N n) { return n[0].argmax(n.integer("axis", 0), n.integer("keepdims", 1) != 0); }},
      {"ArgMin", [](N n) { return n[0].argmin(n.integer("axis", 0), n.integer("keepdims", 1) != 0); }},
      {"CumSum", [](N n) { return n[0].cumsum(n.integers("axis", 1).at(0)); }},

      // ai.onnx.ml
      {"Scaler", [](N n) { return (n[0].to(at::kFloat) - floats(n, "offset")) * floats(n, "scale"); }},
      {"Normalizer", unit_rows},
      {"Imputer", imputed},
      {"LinearRegressor",
       [](N n) {
         return at::linear(n[0].to(at::kFloat),
                           floats(n, "coefficients").reshape({n.integer("targets", 1), -1}),
                           floats(n, "intercepts"));
       }},
  };
}

}  // namespace loom
