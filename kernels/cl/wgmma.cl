// Products by wgmma, for compute capability 9.0.
//
// The OpenCL compiler targets plain sm_90, which has no wgmma and only 48 KiB of local memory. So each
// HOPPER line reaches the PTX as a comment; retarget_for_hopper() switches them on for a second build.
//
// Shared memory holds RESIDENT_BYTES for good. Matrices that do not fit pass through a ring of STAGES
// slots, as STREAM_CHUNKS chunks that the whole group uses in step.

#define HOPPER(text) "//HOPPER " text "\n"
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)

typedef struct {
  uint shared;
  global const uchar* stream;
  uint slot, next_chunk;
} Weights;

INLINE void start_copy(uint to, global const uchar* from, uint bytes) {
  EACH(i, (bytes + 16 * GROUP_SIZE - 1) / (16 * GROUP_SIZE)) {
    const uint at = 16 * (i * GROUP_SIZE + (uint)get_local_id(0));
    if (bytes % (16 * GROUP_SIZE) == 0 || at < bytes) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to + at), "l"(from + at) : "memory");
    }
  }
  asm volatile("cp.async.commit_group;" ::: "memory");
}

// Shows this item's finished copies to the tensor cores, and waits for those of the other items.
INLINE void share_copies(void) {
  asm volatile("fence.proxy.async;" ::: "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void close_weights(void) { asm volatile("cp.async.wait_all;" ::: "memory"); }

#if STREAM_CHUNKS
// Refills the current slot, and steps to the next.
INLINE void refill(Weights* weights) {
  start_copy(weights->shared + RESIDENT_BYTES + weights->slot * SLOT_BYTES,
             weights->stream + weights->next_chunk * SLOT_BYTES, SLOT_BYTES);
  weights->next_chunk = weights->next_chunk == STREAM_CHUNKS - 1 ? 0 : weights->next_chunk + 1;
  weights->slot = weights->slot == STAGES - 1 ? 0 : weights->slot + 1;
}

// Returns where the next chunk is. Past the barrier every warp is done with the one before.
INLINE uint next_chunk(Weights* weights) {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  share_copies();
  refill(weights);
  return RESIDENT_BYTES + weights->slot * SLOT_BYTES;
}
#endif

INLINE void open_weights(Weights* weights, global const uchar* bytes) {
  asm volatile(
      HOPPER(".shared .align 128 .b8 loom_weights[" TEXT(SHARED_BYTES) "]; mov.u32 %0, loom_weights;")
      : "=r"(weights->shared));
  start_copy(weights->shared, bytes, RESIDENT_BYTES);
  close_weights();
  share_copies();
#if STREAM_CHUNKS
  weights->stream = bytes + RESIDENT_BYTES;
  weights->slot = weights->next_chunk = 0;
  EACH(i, STAGES - 1) refill(weights);
#endif
}

INLINE void start_tile(Weights* weights) {}

INLINE void load_vector(float* to, const Weights* weights, uint at) {
  float even, odd;
  asm volatile("ld.shared.v2.f32 {%0,%1}, [%2];"
               : "=f"(even), "=f"(odd)
               : "r"(weights->shared + 8 * QUAD_LANE + at));
  spread(to, (float2)(even, odd));
}

// The compiler does not know that the tensor cores use registers after the instruction has issued.
// These pin each use to its side of the fence or the wait.
#define PIN_SUMS(sums, count) \
  EACH(e, count) asm volatile("" : "+f"((sums)[e])::"memory")
#define PIN_OPERAND(x, count) \
  EACH(e, count) asm volatile("" : "+r"((x)[e])::"memory")

INLINE void begin_products(void) { asm volatile(HOPPER("wgmma.fence.sync.aligned;")::: "memory"); }

INLINE void finish_products(void) {
  asm volatile(HOPPER("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")::: "memory");
}

// Unswizzled 8x8 blocks of 128 bytes: the two halves of 16 inputs adjoin, then come the next 8 outputs.
// The fields count 16 bytes.
INLINE ulong matrix_descriptor(const Weights* weights, uint at) {
  return upsample(256u / 16, (weights->shared / 16 & 0x3fff) + at / 16 + (128u / 16 << 16));
}

#define SUMS_8(C, j) \
  C(d[(j) * FRAGMENT]), C(d[(j) * FRAGMENT + 1]), C(d[(j) * FRAGMENT + 2]), C(d[(j) * FRAGMENT + 3])
#define SUMS_16(C, j) SUMS_8(C, j), SUMS_8(C, j + 1)
#define SUMS_32(C, j) SUMS_16(C, j), SUMS_16(C, j + 2)
#define SUMS_64(C, j) SUMS_32(C, j), SUMS_32(C, j + 4)
#define SLOTS_8 "%0,%1,%2,%3"
#define SLOTS_16 SLOTS_8 ",%4,%5,%6,%7"
#define SLOTS_32 SLOTS_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define SLOTS_64 SLOTS_32 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"

// Defines name(sums, x, weights, at) for 16 inputs of n outputs.
#define DEFINE_PRODUCT(name, n, operands, constraint, accumulate)                                          \
  INLINE void name(float* sums, const uint* x, const Weights* weights, uint at) {                          \
    EACH(s, STRIPS) {                                                                                      \
      float* d = sums + 4 * s;                                                                             \
      asm volatile(HOPPER("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32.f16.f16 {" SLOTS_##n             \
                          "}, " operands ", " #accumulate ", 1, 1, 0;")                                    \
                   : SUMS_##n(constraint, 0)                                                               \
                   : "r"(x[2 * s]), "r"(x[2 * s + 1]), "r"(x[PACKED + 2 * s]), "r"(x[PACKED + 2 * s + 1]), \
                     "l"(matrix_descriptor(weights, at)));                                                 \
    }                                                                                                      \
  }
#define DEFINE_PRODUCTS(n, operands)                 \
  DEFINE_PRODUCT(multiply_##n, n, operands, "+f", 1) \
  DEFINE_PRODUCT(set_product_##n, n, operands, "=f", 0)

DEFINE_PRODUCTS(8, "{%4,%5,%6,%7}, %8")
DEFINE_PRODUCTS(16, "{%8,%9,%10,%11}, %12")
DEFINE_PRODUCTS(32, "{%16,%17,%18,%19}, %20")
DEFINE_PRODUCTS(64, "{%32,%33,%34,%35}, %36")
