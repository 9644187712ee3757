// Values in the layout of NVIDIA's tensor-core accumulators, so that one product's result is the next
// one's operand without leaving its registers.
//
// A warp evaluates STRIPS strips of 16 pixels. A fragment is 8 features of them. Within a strip, the
// quad of lanes 4g to 4g+3 holds pixels g and g+8, and its lane q holds features 2q and 2q+1:
// [(g, 2q), (g, 2q+1), (g+8, 2q), (g+8, 2q+1)]. Features past a node's width repeat its last one.

#define FRAGMENT (4 * STRIPS)
#define PACKED (2 * STRIPS)
#define LANE ((uint)get_local_id(0) & 31)
#define QUAD_LANE (LANE & 3)
#define EACH(e, count) UNROLL for (int e = 0; e < (count); e++)

INLINE uint two_halves(float low, float high) {
  uint both;
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
  return both;
}

INLINE void pack(uint* to, const float* x) {
  EACH(e, PACKED) to[e] = two_halves(x[2 * e], x[2 * e + 1]);
}

INLINE void pack_relu(uint* to, const float* x) {
  EACH(e, PACKED) asm("cvt.rn.relu.f16x2.f32 %0, %2, %1;" : "=r"(to[e]) : "f"(x[2 * e]), "f"(x[2 * e + 1]));
}

INLINE void pack_zeros(uint* to) {
  EACH(e, PACKED) to[e] = 0;
}

// Half precision cannot tell neighbouring pixels apart, so the point goes in as high and low parts:
// (u_high, v_high, u_low, v_low, u_high, v_high, 1, 1). The weights of a plane are split to match.
INLINE float point_part(float x) {
  const float high = as_float(as_uint(x) & 0xffffe000u);
  return QUAD_LANE == 3 ? 1.0f : QUAD_LANE == 1 ? x - high : high;
}

INLINE float from_lane(float x, uint lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+f"(x) : "r"(lane));
  return x;
}

// The partner values for the three rounds that fold a fragment's 8 features into each of them.
INLINE void partners(float* to, const float* x, int round) {
  EACH(e, FRAGMENT) to[e] = round == 0 ? x[e ^ 1] : e & 1 ? to[e & ~1] : from_lane(x[e], LANE ^ round);
}

INLINE void zero_from(float* to, const float* x, uint feature) {
  EACH(e, FRAGMENT) to[e] = 2 * QUAD_LANE + (e & 1) < feature ? x[e] : 0.0f;
}

// Moves features between fragments. Nibble f of `choices` is 8 + the feature of x that f takes, or 0.
INLINE void pick(float* to, const float* x, uint choices) {
  EACH(e, FRAGMENT) {
    const uint choice = choices >> (8 * QUAD_LANE + 4 * (e & 1));
    const uint lane = (LANE & ~3) | (choice >> 1 & 3);
    const float even = from_lane(x[e & ~1], lane), odd = from_lane(x[e | 1], lane);
    if (choice & 8) to[e] = choice & 1 ? odd : even;
  }
}

INLINE void spread(float* to, float2 pair) {
  EACH(e, FRAGMENT) to[e] = e & 1 ? pair.y : pair.x;
}
