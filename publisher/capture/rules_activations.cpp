#include <numbers>

#include "publisher/capture/rules.hpp"
#include "schema/error.hpp"

namespace loom {
namespace {

Value leaky(const Value& x, const Term& slope) { return where(less(0, x), x, x * slope); }

Value exponential_linear(const Value& x, double alpha, double scale, double input_scale) {
  return scaled(where(less(0, x), x, scaled(apply(Op::Expm1, {scaled(x, input_scale)}), alpha)), scale);
}

Value softplus(const Value& x, double beta, double threshold) {
  const Value inner = scaled(x, beta);
  return where(less(threshold, inner), x, scaled(apply(Op::Log1p, {apply(Op::Exp, {inner})}), 1 / beta));
}

Value gelu(const Call& c) {
  using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
  const Value x = c.self();
  const Value step =
      c.text("approximate") == "tanh"
          ? apply(Op::Tanh, {x * (x * x * (0.044715 * sqrt2 * inv_sqrtpi) + sqrt2 * inv_sqrtpi)})
          : apply(Op::Erf, {x * (1 / sqrt2)});
  return x * (step * 0.5 + 0.5);
}

Value hard_sigmoid(const Value& x) { return clamp(x * (1.0 / 6) + 0.5, 0, 1); }

Value below_greatest(const Call& c) { return c.self() - reduce(Op::Greatest, c.self(), c.integers("dim")); }

Value softmax(const Call& c) {
  const Value weights = apply(Op::Exp, {below_greatest(c)});
  return weights * (1 / reduce(Op::Sum, weights, c.integers("dim")));
}

Value log_softmax(const Call& c) {
  const Value shifted = below_greatest(c);
  return shifted - apply(Op::Log, {reduce(Op::Sum, apply(Op::Exp, {shifted}), c.integers("dim"))});
}

Value gated_linear(const Call& c) {
  const std::int64_t dim = c.integer("dim");
  const std::int64_t half = c.self().size(dim) / 2;
  return c.self().narrow(dim, 0, half) * apply(Op::Sigmoid, {c.self().narrow(dim, half, half)});
}

Value randomised_leaky(const Call& c) {
  if (c.number("training") != 0)
    fail(Fault::Unsupported, "it is random in training mode; put its module in inference mode");
  return leaky(c.self(), (c.number("lower") + c.number("upper")) / 2);
}

}  // namespace

std::vector<Rule> activation_rules() {
  return {
      {"relu", [](const Call& c) { return apply(Op::Relu, {c.self()}); }},
      {"tanh", [](const Call& c) { return apply(Op::Tanh, {c.self()}); }},
      {"sigmoid", [](const Call& c) { return apply(Op::Sigmoid, {c.self()}); }},
      {"leaky_relu", [](const Call& c) { return leaky(c.self(), c["negative_slope"]); }},
      {"_prelu_kernel", [](const Call& c) { return leaky(c.self(), c["weight"]); }},
      {"rrelu_with_noise", randomised_leaky},
      {"elu",
       [](const Call& c) {
         return exponential_linear(c.self(), c.number("alpha"), c.number("scale"), c.number("input_scale"));
       }},
      {"celu",
       [](const Call& c) {
         return exponential_linear(c.self(), c.number("alpha"), 1, 1 / c.number("alpha"));
       }},
      {"gelu", gelu},
      {"silu", [](const Call& c) { return c.self() * apply(Op::Sigmoid, {c.self()}); }},
      {"mish", [](const Call& c) { return c.self() * apply(Op::Tanh, {softplus(c.self(), 1, 20)}); }},
      {"softplus", [](const Call& c) { return softplus(c.self(), c.number("beta"), c.number("threshold")); }},
      {"log_sigmoid_forward", [](const Call& c) { return softplus(c.self(), -1, 20); }},
      {"hardtanh", [](const Call& c) { return clamp(c.self(), c["min_val"], c["max_val"]); }},
      {"hardsigmoid", [](const Call& c) { return hard_sigmoid(c.self()); }},
      {"hardswish", [](const Call& c) { return c.self() * hard_sigmoid(c.self()); }},
      {"hardshrink",
       [](const Call& c) { return where(at_most(apply(Op::Abs, {c.self()}), c["lambd"]), 0, c.self()); }},
      {"softshrink",
       [](const Call& c) { return c.self() - clamp(c.self(), -c.number("lambd"), c["lambd"]); }},
      {"threshold",
       [](const Call& c) { return where(at_most(c.self(), c["threshold"]), c["value"], c.self()); }},
      {"glu", gated_linear},
      {"_softmax _safe_softmax", softmax},
      {"_log_softmax", log_softmax},
  };
}

}  // namespace loom
