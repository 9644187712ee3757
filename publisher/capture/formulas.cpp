#include "publisher/capture/formulas.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace loom {
namespace {

/// Highest first, so that moving or removing one leaves the rest in place.
std::set<std::int64_t, std::greater<>> axes_of(const Value& x, const Dims& dims) {
  std::set<std::int64_t, std::greater<>> axes;
  for (const std::int64_t dim : dims.empty() || x.rank() == 0 ? dim_range(0, x.rank()) : dims)
    axes.insert(static_cast<std::int64_t>(x.axis(dim)));
  return axes;
}

}  // namespace

Value apply(Op op, std::initializer_list<Term> args) {
  Algebra& algebra =
      *std::ranges::find_if(args, [](const Term& arg) { return arg.algebra() != nullptr; })->algebra();
  std::vector<Value> values;
  for (const Term& arg : args) values.push_back(arg.in(algebra));
  return algebra.map(op, std::move(values));
}

Value power(const Value& x, double exponent) {
  if (exponent == 1) return x;
  if (exponent == 0.5) return apply(Op::Sqrt, {x});
  if (exponent == -0.5) return apply(Op::Rsqrt, {x});
  if (exponent == -1 || exponent == -2) return 1 / power(x, -exponent);
  if (exponent == 3) return x * x * x;
  if (exponent == 2 || exponent == 4) {
    const Value root = power(x, exponent / 2);
    return root * root;
  }
  return apply(Op::Pow, {x, exponent});
}

Dims dim_range(std::int64_t first, std::int64_t count) {
  Dims dims(count);
  std::iota(dims.begin(), dims.end(), first);
  return dims;
}

Value reduce(Op op, const Value& x, const Dims& dims) {
  Value moved = x;
  Shape kept = x.shape;
  std::int64_t count = 0;
  for (const std::int64_t axis : axes_of(x, dims)) {
    moved = moved.move_dim(axis, -++count);
    kept[axis] = 1;
  }
  return x.algebra->reduce(op, moved, count).reshape(kept);
}

Value mean(const Value& x, const Dims& dims) {
  const Value total = reduce(Op::Sum, x, dims);
  return total * (static_cast<double>(total.count()) / static_cast<double>(x.count()));
}

Value norm(const Value& x, const Dims& dims, double order) {
  if (order == 0) return reduce(Op::Sum, truth(x), dims);
  const Value size = order == 2 ? x : apply(Op::Abs, {x});
  if (std::isinf(order))
    return order > 0 ? reduce(Op::Greatest, size, dims) : -reduce(Op::Greatest, -size, dims);
  return power(reduce(Op::Sum, power(size, order), dims), 1 / order);
}

Value drop(const Value& reduced, const Dims& dims) {
  Value result = reduced;
  for (const std::int64_t axis : axes_of(reduced, dims)) result = result.select(axis, 0);
  return result;
}

}  // namespace loom
