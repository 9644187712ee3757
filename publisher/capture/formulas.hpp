// Arithmetic on Values, written as it reads.
#pragma once

#include "publisher/capture/algebra.hpp"

namespace loom {

/// A Value, or a number that becomes a weight when it meets one.
class Term {
 public:
  Term(Value value) : value_(std::move(value)) {}  // NOLINT(google-explicit-constructor)
  Term(double number) : number_(number) {}         // NOLINT(google-explicit-constructor)

  [[nodiscard]] Algebra* algebra() const { return value_.algebra; }
  [[nodiscard]] Value in(Algebra& algebra) const {
    return value_.algebra != nullptr ? value_ : algebra.constant(number_);
  }

 private:
  Value value_;
  double number_ = 0;
};

/// At least one argument must be a Value.
Value apply(Op op, std::initializer_list<Term> args);

inline Value operator+(const Term& a, const Term& b) { return apply(Op::Add, {a, b}); }
inline Value operator-(const Term& a, const Term& b) { return apply(Op::Sub, {a, b}); }
inline Value operator*(const Term& a, const Term& b) { return apply(Op::Mul, {a, b}); }
inline Value operator/(const Term& a, const Term& b) { return apply(Op::Div, {a, b}); }
inline Value operator-(const Value& x) { return x * -1; }

/// 1 or 0.
inline Value less(const Term& a, const Term& b) { return apply(Op::Less, {a, b}); }
inline Value at_most(const Term& a, const Term& b) { return apply(Op::LessEqual, {a, b}); }
inline Value equal(const Term& a, const Term& b) { return apply(Op::Equal, {a, b}); }
inline Value where(const Value& condition, const Term& yes, const Term& no) {
  return apply(Op::Where, {condition, yes, no});
}
inline Value truth(const Value& x) { return where(x, 1, 0); }

inline Value clamp(const Value& x, const Term& low, const Term& high) {
  return apply(Op::Min, {apply(Op::Max, {x, low}), high});
}
/// Leaves out a factor of one, which most calls have.
inline Value scaled(const Value& x, double factor) { return factor == 1 ? x : x * factor; }
Value power(const Value& x, double exponent);

using Dims = std::vector<std::int64_t>;

/// These keep the reduced dimensions, with size 1. No dimensions means all.
Value reduce(Op op, const Value& x, const Dims& dims);
Value mean(const Value& x, const Dims& dims);
Value norm(const Value& x, const Dims& dims, double order);
/// Drops the dimensions that a reduction has kept.
Value drop(const Value& reduced, const Dims& dims);
/// `count` dimensions, from `first` on.
Dims dim_range(std::int64_t first, std::int64_t count);

}  // namespace loom
