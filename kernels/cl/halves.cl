// Activations on pairs of halves, for sums that go straight on to another product. All pass NaN on.
//
// The special-function units manage 16 values a clock in each multiprocessor, fewer than the tensor
// cores deliver. So some fragments take a polynomial on the FMA units instead.

#define BOTH(x) two_halves(x, x)

INLINE uint pair_add(uint a, uint b) {
  asm("add.rn.f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}
INLINE uint pair_sub(uint a, uint b) {
  asm("sub.rn.f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}
INLINE uint pair_mul(uint a, uint b) {
  asm("mul.rn.f16x2 %0, %1, %2;" : "=r"(a) : "r"(a), "r"(b));
  return a;
}
INLINE uint pair_fma(uint a, uint b, uint c) {
  asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(a) : "r"(a), "r"(b), "r"(c));
  return a;
}
INLINE uint pair_abs(uint x) {
  asm("abs.f16x2 %0, %1;" : "=r"(x) : "r"(x));
  return x;
}
INLINE uint pair_neg(uint x) {
  asm("neg.f16x2 %0, %1;" : "=r"(x) : "r"(x));
  return x;
}

// How to treat one fragment. A whole feature takes the polynomial or none of it does, so that all pixels see
// the same function.
typedef struct {
  bool biased;
  uint bias;
  bool polynomial;
} Unit;

INLINE uint with_bias(uint x, Unit unit) { return unit.biased ? pair_add(x, unit.bias) : x; }

INLINE uint pair_relu(uint x, Unit unit) {
  asm("fma.rn.relu.f16x2 %0, %1, %2, %3;"
      : "=r"(x)
      : "r"(x), "r"(BOTH(1.0f)), "r"(unit.biased ? unit.bias : 0));
  return x;
}

// x (1 - |x|), which rises to 1/4 at 1/2.
INLINE uint arch(uint x) { return pair_fma(pair_neg(x), pair_abs(x), x); }

// A fit within 0.0011, and exact at both ends. The arch's flat top hides the rounding of the large terms.
INLINE uint tanh_polynomial(uint x) {
  asm("min.NaN.xorsign.abs.f16x2 %0, %1, %2;" : "=r"(x) : "r"(x), "r"(BOTH(4.0f)));
  const uint size = pair_abs(x);
  uint p = pair_fma(BOTH(0.0043640137f), size, BOTH(-0.035552979f));
  p = pair_fma(pair_fma(p, size, BOTH(0.06640625f)), size, BOTH(0.14880371f));
  const uint y = arch(pair_mul(p, x));
  return pair_mul(y, pair_fma(BOTH(-10.71875f), pair_abs(y), BOTH(6.6796875f)));
}

INLINE uint pair_tanh(uint x, Unit unit) {
  x = with_bias(x, unit);
  if (unit.polynomial) return tanh_polynomial(x);
  asm("tanh.approx.f16x2 %0, %1;" : "=r"(x) : "r"(x));
  return x;
}

// Of twice the argument.
INLINE uint pair_sigmoid(uint x, Unit unit) { return pair_fma(pair_tanh(x, unit), BOTH(0.5f), BOTH(0.5f)); }

// Of pi times the argument, whose whole turns can then be taken off exactly. Always a polynomial, within
// 0.0016: the hardware has no sine of halves.
INLINE uint pair_sin(uint x, Unit unit) {
  x = with_bias(x, unit);
  // Halves from 2048 to 4096 are the even numbers.
  x = pair_sub(x, pair_sub(pair_add(x, BOTH(3072.0f)), BOTH(3072.0f)));
  const uint y = arch(x);
  return pair_mul(y, pair_fma(BOTH(3.578125f), pair_abs(y), BOTH(3.1054688f)));
}

#define DEFINE_ACTIVATION(name)                                                      \
  INLINE halves activate_##name(halves x, bool biased, uint bias, bool polynomial) { \
    const Unit unit = {biased, bias, polynomial};                                    \
    RETURN_EACH(halves, pair_##name(x[e], unit));                                    \
  }
DEFINE_ACTIVATION(relu)
DEFINE_ACTIVATION(tanh)
DEFINE_ACTIVATION(sigmoid)
DEFINE_ACTIVATION(sin)
