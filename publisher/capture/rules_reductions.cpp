#include "publisher/capture/rules.hpp"

namespace loom {
namespace {

/// `formula` keeps the reduced dimensions.
Rule over_dims(std::string_view names, Value (*formula)(const Call&, const Value&, const Dims&)) {
  return {names, [formula](const Call& c) {
            return c.kept(formula(c, c.self(), c.integers("dim")), c.integers("dim"));
          }};
}

Value variance(const Call& c, const Value& x, const Dims& dims) {
  const Value centred = x - mean(x, dims);
  const Value total = reduce(Op::Sum, centred * centred, dims);
  return total /
         (static_cast<double>(x.count()) / static_cast<double>(total.count()) - c.number("correction", 1));
}

Value log_sum_exp(const Call& /*call*/, const Value& x, const Dims& dims) {
  const Value greatest = reduce(Op::Greatest, x, dims);
  return greatest + apply(Op::Log, {reduce(Op::Sum, apply(Op::Exp, {x - greatest}), dims)});
}

/// The greatest of sign * x with the sign taken off again, and the first place where it stands.
Results extreme(const Call& c, double sign) {
  const Dims dims = c.integers("dim");
  const Value x = scaled(c.self(), sign);
  const Value greatest = reduce(Op::Greatest, x, dims);
  const Value value = c.kept(scaled(greatest, sign), dims);
  if (dims.size() != 1) return value;

  const std::int64_t count = x.size(dims[0]);
  Shape along(x.shape.size(), 1);
  along[x.axis(dims[0])] = count;
  const Value places = c.algebra().counting(count).reshape(along);
  return {value,
          c.kept(-reduce(Op::Greatest, where(less(x, greatest), static_cast<double>(-count), -places), dims),
                 dims)};
}

Value place_of_extreme(const Call& c, double sign) {
  std::ignore = c.integer("dim");
  return extreme(c, sign).back();
}

/// Each prefix along `dim`, folded by `op`.
std::vector<Value> prefixes(const Call& c, Op op) {
  const std::int64_t dim = c.integer("dim");
  const Value x = c.self();
  std::vector<Value> results{x.narrow(dim, 0, 1)};
  for (std::int64_t i = 1; i < x.size(dim); ++i)
    results.push_back(apply(op, {results.back(), x.narrow(dim, i, 1)}));
  return results;
}

Results with_mean(const Call& c, double exponent) {
  const Dims dims = c.integers("dim");
  return {c.kept(power(variance(c, c.self(), dims), exponent), dims), c.kept(mean(c.self(), dims), dims)};
}

}  // namespace

std::vector<Rule> reduction_rules() {
  using C = const Call&;
  using V = const Value&;
  using D = const Dims&;
  return {
      over_dims("sum", [](C, V x, D dims) { return reduce(Op::Sum, x, dims); }),
      over_dims("mean", [](C, V x, D dims) { return mean(x, dims); }),
      over_dims("var", variance),
      over_dims("std", [](C c, V x, D dims) { return power(variance(c, x, dims), 0.5); }),
      {"var_mean", [](C c) { return with_mean(c, 1); }},
      {"std_mean", [](C c) { return with_mean(c, 0.5); }},
      over_dims("linalg_vector_norm", [](C c, V x, D dims) { return norm(x, dims, c.number("ord", 2)); }),
      over_dims("norm", [](C c, V x, D dims) { return norm(x, dims, c.number("p", 2)); }),
      over_dims("logsumexp", log_sum_exp),
      over_dims("any", [](C, V x, D dims) { return reduce(Op::Greatest, truth(x), dims); }),
      over_dims("all", [](C, V x, D dims) { return 1 - reduce(Op::Greatest, equal(x, 0), dims); }),
      {"max amax", [](C c) { return extreme(c, 1); }},
      {"min amin", [](C c) { return extreme(c, -1); }},
      {"argmax", [](C c) { return place_of_extreme(c, 1); }},
      {"argmin", [](C c) { return place_of_extreme(c, -1); }},
      {"prod", [](C c) { return c.kept(prefixes(c, Op::Mul).back(), c.integers("dim")); }},
      {"cumsum", [](C c) { return concatenate(prefixes(c, Op::Add), c.integer("dim")); }},
      {"cumprod", [](C c) { return concatenate(prefixes(c, Op::Mul), c.integer("dim")); }},
  };
}

}  // namespace loom
