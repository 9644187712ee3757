#include "schema/ops.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "schema/error.hpp"

namespace loom {
namespace {

// Every op passes NaN on wherever PyTorch does, so that a broken network never looks healthy.
#define LOOM_MAP(op, arity, value, code)                                                                     \
  OpInfo {                                                                                                   \
    Op::op, OpKind::elementwise, arity,                                                                      \
        [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { return value; }, code \
  }

constexpr std::array table{
    OpInfo{.op = Op::Input, .kind = OpKind::input},
    OpInfo{.op = Op::Weights, .kind = OpKind::weights},
    OpInfo{.op = Op::Linear, .kind = OpKind::linear},
    OpInfo{.op = Op::Gather, .kind = OpKind::gather},
    OpInfo{.op = Op::Strided, .kind = OpKind::strided, .arity = 1},
    OpInfo{.op = Op::Sum, .kind = OpKind::reduce, .arity = 1, .fold = Op::Add},
    OpInfo{.op = Op::Greatest, .kind = OpKind::reduce, .arity = 1, .fold = Op::Max},
    LOOM_MAP(Add, 2, a + b, "{0} + {1}"),
    LOOM_MAP(Sub, 2, a - b, "{0} - {1}"),
    LOOM_MAP(Mul, 2, (a * b), "{0} * {1}"),
    LOOM_MAP(Div, 2, a / b, "{0} / {1}"),
    LOOM_MAP(Pow, 2, std::pow(a, b), "pow({0}, {1})"),
    LOOM_MAP(Min, 2, a < b || std::isnan(a) ? a : b, "{0} < {1} || {0} != {0} ? {0} : {1}"),
    LOOM_MAP(Max, 2, a > b || std::isnan(a) ? a : b, "{0} > {1} || {0} != {0} ? {0} : {1}"),
    LOOM_MAP(Less, 2, a < b, "{0} < {1} ? ONE : ZERO"),
    LOOM_MAP(LessEqual, 2, a <= b, "{0} <= {1} ? ONE : ZERO"),
    LOOM_MAP(Equal, 2, a == b, "{0} == {1} ? ONE : ZERO"),
    LOOM_MAP(Where, 3, a != 0 ? b : c, "{0} != ZERO ? {1} : {2}"),
    LOOM_MAP(Atan2, 2, std::atan2(a, b), "atan2({0}, {1})"),
    LOOM_MAP(Abs, 1, std::abs(a), "fabs({0})"),
    LOOM_MAP(Floor, 1, std::floor(a), "floor({0})"),
    LOOM_MAP(Round, 1, std::nearbyint(a), "rint({0})"),
    LOOM_MAP(Trunc, 1, std::trunc(a), "trunc({0})"),
    LOOM_MAP(Sqrt, 1, std::sqrt(a), "sqrt({0})"),
    LOOM_MAP(Rsqrt, 1, 1 / std::sqrt(a), "rsqrt({0})"),
    LOOM_MAP(Exp, 1, std::exp(a), "loom_exp({0})"),
    LOOM_MAP(Expm1, 1, std::expm1(a), "loom_expm1({0})"),
    LOOM_MAP(Log, 1, std::log(a), "log({0})"),
    LOOM_MAP(Log1p, 1, std::log1p(a), "log1p({0})"),
    LOOM_MAP(Sin, 1, std::sin(a), "loom_sin({0})"),
    LOOM_MAP(Cos, 1, std::cos(a), "loom_cos({0})"),
    LOOM_MAP(Erf, 1, std::erf(a), "loom_erf({0})"),
    LOOM_MAP(Relu, 1, a < 0 ? 0 : a, "{0} < ZERO ? ZERO : {0}"),
    LOOM_MAP(Tanh, 1, std::tanh(a), "loom_tanh({0})"),
    LOOM_MAP(Sigmoid, 1, 1 / (1 + std::exp(-a)), "loom_sigmoid({0})"),
};

static_assert(table.size() == static_cast<std::size_t>(Op::MAX) + 1, "each op needs a row");
static_assert(std::ranges::is_sorted(table, {}, &OpInfo::op), "rows follow the enum");

}  // namespace

const OpInfo& describe(Op op) {
  const auto index = static_cast<std::size_t>(op);
  if (index >= table.size())
    fail(Fault::Unsupported, "op {} is unknown; the renderer may need an update", index);
  return table[index];
}

}  // namespace loom
