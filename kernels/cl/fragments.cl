// Values in the layout of NVIDIA's tensor-core accumulators, so that one product's result is the next
// one's operand without leaving its registers.
//
// A warp evaluates STRIPS strips of 16 pixels. A fragment is 8 features of them. Within a strip, the
// quad of lanes 4g to 4g+3 holds pixels g and g+8, and its lane q holds features 2q and 2q+1:
// [(g, 2q), (g, 2q+1), (g+8, 2q), (g+8, 2q+1)]. Features past a node's width repeat its last one.
//
// Fragments are vectors, passed by value. Given pointers to them, or loops over them in network(), the
// driver's compiler takes time in the square of a network's size.

#define FRAGMENT (4 * STRIPS)
#define PACKED (2 * STRIPS)
#define WARPS (GROUP_SIZE / 32)
#define LANE ((uint)get_local_id(0) & 31)
#define QUAD_LANE (LANE & 3)
#define EACH(e, count) UNROLL for (int e = 0; e < (count); e++)
#define VECTOR(count) __attribute__((ext_vector_type(count)))

typedef float floats VECTOR(FRAGMENT);
// Two in each element.
typedef uint halves VECTOR(PACKED);

#define SIZE_floats FRAGMENT
#define SIZE_halves PACKED

// Returns the vector whose element e is `value`.
#define RETURN_EACH(type, value)            \
  type result;                              \
  EACH(e, SIZE_##type) result[e] = (value); \
  return result

INLINE uint two_halves(float low, float high) {
  uint both;
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
  return both;
}

INLINE uint two_halves_relu(float low, float high) {
  uint both;
  asm("cvt.rn.relu.f16x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high));
  return both;
}

INLINE halves pack(floats x) { RETURN_EACH(halves, two_halves(x[2 * e], x[2 * e + 1])); }
INLINE halves pack_relu(floats x) { RETURN_EACH(halves, two_halves_relu(x[2 * e], x[2 * e + 1])); }

INLINE float widened(ushort bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
}

INLINE floats unpack(halves x) { RETURN_EACH(floats, widened(as_ushort2(x[e / 2])[e & 1])); }

// What registers cannot hold waits in global memory. `lot` is this item's part of its group's place 0.
#define LOT_BYTES(place, s) (((place) * STRIPS + (s)) * GROUP_SIZE * 8)

INLINE void park(global uint2* lot, uint place, halves x) {
  EACH(s, STRIPS) {
    asm volatile("st.global.cg.v2.b32 [%0+%1], {%2,%3};" ::"l"(lot), "n"(LOT_BYTES(place, s)), "r"(x[2 * s]),
                 "r"(x[2 * s + 1]));
  }
}

// Fetches are not volatile, since thousands of such statements are slow to compile. This keeps those after it
// apart from the parks and fetches before: by the pointer for the compiler, and by the barrier for ptxas.
#define RENEW(lot) asm volatile("bar.warp.sync -1;" : "+l"(lot))

INLINE halves fetch(global const uint2* lot, uint place) {
  uint x[PACKED];
  EACH(s, STRIPS) {
    asm("ld.global.cg.v2.b32 {%0,%1}, [%2+%3];"
        : "=r"(x[2 * s]), "=r"(x[2 * s + 1])
        : "l"(lot), "n"(LOT_BYTES(place, s)));
  }
  RETURN_EACH(halves, x[e]);
}

// Half precision cannot tell neighbouring pixels apart, so the point goes in as high and low parts:
// (u_high, v_high, u_low, v_low, u_high, v_high, 1, 1). The weights of a plane are split to match.
INLINE uint point_part(float u, float v) {
  const uint kept = QUAD_LANE == 3 ? 0 : 0xffffe000u, one = QUAD_LANE == 3 ? as_uint(1.0f) : 0;
  const float2 high = as_float2((as_uint2((float2)(u, v)) & kept) | one);
  const float2 part = QUAD_LANE == 1 ? (float2)(u, v) - high : high;
  return two_halves(part.x, part.y);
}

INLINE float from_lane(float x, uint lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+f"(x) : "r"(lane));
  return x;
}

// The partner values for the three rounds that fold a fragment's 8 features into each of them.
INLINE floats partners(floats x, int round) {
  RETURN_EACH(floats, round == 0 ? x[e ^ 1] : e & 1 ? result[e & ~1] : from_lane(x[e], LANE ^ round));
}

INLINE floats zero_from(floats x, uint feature) {
  RETURN_EACH(floats, 2 * QUAD_LANE + (e & 1) < feature ? x[e] : 0.0f);
}

// Moves features between fragments. Nibble f of `choices` is 8 + the feature of x that f takes, or 0.
INLINE floats pick(floats to, floats x, uint choices) {
  EACH(e, FRAGMENT) {
    const uint choice = choices >> (8 * QUAD_LANE + 4 * (e & 1));
    const uint lane = (LANE & ~3) | (choice >> 1 & 3);
    const float even = from_lane(x[e & ~1], lane), odd = from_lane(x[e | 1], lane);
    to[e] = choice & 8 ? (choice & 1 ? odd : even) : to[e];
  }
  return to;
}
