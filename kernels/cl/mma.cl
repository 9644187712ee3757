// Products by mma.sync, for compute capability 8.0 and later. Weights come through the L1 cache,
// which is larger than the 48 KiB of local memory that OpenCL offers.

typedef struct {
  global const uchar* bytes;
} Weights;

INLINE void open_weights(Weights* weights, global const uchar* bytes) { weights->bytes = bytes; }

// Keeps the optimiser from lifting every load out of the tile loop, into registers that do not exist.
INLINE void start_tile(Weights* weights) { asm volatile("" : "+l"(weights->bytes)); }

INLINE void close_weights(void) {}

INLINE void load_vector(float* to, const Weights* weights, uint at) {
  spread(to, ((global const float2*)(weights->bytes + at))[QUAD_LANE]);
}

// sums += x * 16 inputs of 8 outputs. Each lane's four weights adjoin.
INLINE void multiply(float* sums, const uint* x, const Weights* weights, uint at) {
  const uint2 w = ((global const uint2*)(weights->bytes + at))[LANE];
  EACH(s, STRIPS) {
    float* d = sums + 4 * s;
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(x[2 * s]), "r"(x[2 * s + 1]), "r"(x[PACKED + 2 * s]), "r"(x[PACKED + 2 * s + 1]), "r"(w.x),
          "r"(w.y));
  }
}
