// Products by mma.sync, for compute capability 8.0 and later. Weights come through the L1 cache,
// which is larger than the 48 KiB of local memory that OpenCL offers.

#define CREW 1

typedef struct {
  global const uchar* bytes;
} Weights;

INLINE void open_weights(Weights* weights, global const uchar* bytes) { weights->bytes = bytes; }
INLINE void close_weights(Weights* weights) {}

// Keeps the optimiser from lifting every load out of the tile loop, into registers that do not exist.
INLINE void start_tile(Weights* weights) { asm volatile("" : "+l"(weights->bytes)); }

// The four lanes of a quad read neighbouring parts.
INLINE float2 load_8_bytes(const Weights* weights, uint at) {
  return ((global const float2*)(weights->bytes + at))[QUAD_LANE];
}

INLINE uint4 load_16_bytes(const Weights* weights, uint at) {
  return ((global const uint4*)(weights->bytes + at))[QUAD_LANE];
}

// 16 inputs of two fragments of outputs. A lane's weights for both adjoin.
INLINE uint4 load_blocks(const Weights* weights, uint at) {
  return ((global const uint4*)(weights->bytes + at))[LANE];
}

// These add 16 inputs, in two packed fragments, to one fragment of sums.
INLINE floats step_floats(floats d, halves low, halves high, uint2 block) {
  EACH(s, STRIPS) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(d[4 * s]), "+f"(d[4 * s + 1]), "+f"(d[4 * s + 2]), "+f"(d[4 * s + 3])
        : "r"(low[2 * s]), "r"(low[2 * s + 1]), "r"(high[2 * s]), "r"(high[2 * s + 1]), "r"(block.x),
          "r"(block.y));
  }
  return d;
}

INLINE halves step_halves(halves d, halves low, halves high, uint2 block) {
  EACH(s, STRIPS) {
    asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
        : "+r"(d[2 * s]), "+r"(d[2 * s + 1])
        : "r"(low[2 * s]), "r"(low[2 * s + 1]), "r"(high[2 * s]), "r"(high[2 * s + 1]), "r"(block.x),
          "r"(block.y));
  }
  return d;
}
