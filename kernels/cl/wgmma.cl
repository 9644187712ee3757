// Products by wgmma, for compute capability 9.0.
//
// The OpenCL compiler targets plain sm_90, which has no wgmma and only 48 KiB of local memory. So each
// HOPPER line reaches the PTX as a comment; retarget_for_hopper() switches them on for a second build.
//
// Shared memory holds RESIDENT_BYTES for good. Matrices that do not fit take turns in SLOTS slots after
// those. Warpgroups never wait for each other there, only for copies, so that one's activations overlap
// with another's products. Each slot has an mbarrier and a count of readers, and one more mbarrier
// serves the resident bytes.

#define HOPPER(text) "//HOPPER " text "\n"
#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)

// Descriptors made from a symbol are not constants to ptxas, which then keeps hundreds of them in registers.
// So weights go to a fixed address within our one shared array. That begins after the hardware's 1024
// bytes and the driver's few, with the barriers.
#define SHARED_START 2048
#define BARRIER(weights, slot) ((weights)->shared + 16 * (slot))
#define READERS(weights, slot) (BARRIER(weights, slot) + 8)

// A warpgroup shares each instruction, and the whole group each slot.
#define CREW (SLOTS > 0 ? WARPS : 4)

typedef struct {
  global const uchar* bytes;
  uint shared;
  // SHARED_START, but unknown to the compiler until the vectors there may be read.
  uint vectors;
  // Bit s is the parity of the phase in which slot s is next filled.
  uint phases;
} Weights;

#define SLOT_AT(slot) (RESIDENT_BYTES + (slot) * SLOT_BYTES)

INLINE void start_copy(const Weights* weights, uint slot, uint to, uint from, uint size) {
  asm volatile(
      "mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;"
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
          SHARED_START + to),
      "l"(weights->bytes + from), "r"(size), "r"(BARRIER(weights, slot))
      : "memory");
}

INLINE void fill(const Weights* weights, uint slot, uint from, uint size) {
  start_copy(weights, slot, SLOT_AT(slot), from, size);
}

INLINE void await_copy(Weights* weights, uint slot) {
  asm volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }" ::
          "r"(BARRIER(weights, slot)),
      "r"(weights->phases >> slot & 1)
      : "memory");
  weights->phases ^= 1 << slot;
}

INLINE void open_weights(Weights* weights, global const uchar* bytes) {
  weights->bytes = bytes;
  weights->phases = 0;
  asm volatile(
      HOPPER(".shared .align 128 .b8 loom_weights[" TEXT(SHARED_BYTES) "]; mov.u32 %0, loom_weights;")
      : "=r"(weights->shared));
  if (get_local_id(0) == 0) {
    EACH(slot, SLOTS + 1) {
      asm volatile("mbarrier.init.shared.b64 [%0], 1; st.shared.u32 [%1], 0;" ::"r"(BARRIER(weights, slot)),
                   "r"(READERS(weights, slot))
                   : "memory");
    }
    asm volatile("fence.proxy.async;" ::: "memory");
    start_copy(weights, SLOTS, 0, 0, RESIDENT_BYTES);
    FILL_SLOTS
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  await_copy(weights, SLOTS);
  weights->vectors = SHARED_START;
  asm volatile("" : "+r"(weights->vectors));
}

// A group must outlive its copies.
INLINE void close_weights(Weights* weights) {
  EACH(slot, SLOTS) await_copy(weights, slot);
}

INLINE void start_tile(Weights* weights) {}

// The compiler lifts loads of vectors out of the tile loop, unless they would not fit in registers.
#if KEEPS_VECTORS
#define LOAD asm
#else
#define LOAD asm volatile
#endif

// The four lanes of a quad read neighbouring parts.
INLINE float2 load_8_bytes(const Weights* weights, uint at) {
  float x, y;
  LOAD("ld.shared.v2.f32 {%0,%1}, [%2];" : "=f"(x), "=f"(y) : "r"(weights->vectors + 8 * QUAD_LANE + at));
  return (float2)(x, y);
}

INLINE uint4 load_16_bytes(const Weights* weights, uint at) {
  uint x, y, z, w;
  LOAD("ld.shared.v4.b32 {%0,%1,%2,%3}, [%4];" : "=r"(x), "=r"(y), "=r"(z),
       "=r"(w) : "r"(weights->vectors + 16 * QUAD_LANE + at));
  return (uint4)(x, y, z, w);
}

// The last warp to finish with a slot fills it again.
INLINE void release(const Weights* weights, uint slot, uint next, uint next_size) {
  if (LANE != 0) return;
  uint before;
  asm volatile("atom.shared.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "r"(READERS(weights, slot)), "r"(WARPS - 1)
               : "memory");
  if (before == WARPS - 1) fill(weights, slot, next, next_size);
}

// Unswizzled 8x8 blocks of 128 bytes: the two halves of 16 inputs adjoin, then come the next 8 outputs.
// The fields count 16 bytes.
#define DESCRIPTOR(at) TEXT(((256 / 16) << 32) + ((128 / 16) << 16) + (SHARED_START + at) / 16)

// The instruction names each register of its sums. For each width in use, the generator lists them in
// FRAGMENTS_n and numbers them in PLACES_type_n. These are fragment j of strip s, with constraint c.
#define SUMS_floats(c, sums, j) \
  c "f"(sums[j][4 * s]), c "f"(sums[j][4 * s + 1]), c "f"(sums[j][4 * s + 2]), c "f"(sums[j][4 * s + 3])
#define SUMS_halves(c, sums, j) c "r"(sums[j][2 * s]), c "r"(sums[j][2 * s + 1])
#define SUMS(type, n, sums, c) FRAGMENTS_##n(SUMS_##type, c, sums)
#define OPERAND(x) [x##_0] "r"(x[2 * s]), [x##_1] "r"(x[2 * s + 1])
#define PTX_floats "f32"
#define PTX_halves "f16"

// Takes 16 inputs, in two packed fragments, to n outputs.
#define WGMMA(type, n) \
  "wgmma.mma_async.sync.aligned.m64n" #n "k16." PTX_##type ".f16.f16 {" PLACES_##type##_##n "}, "
#define NAMES(low, high) "{%[" #low "_0],%[" #low "_1],%[" #high "_0],%[" #high "_1]}, "
#define STEP(type, n, adds, low, high, at) \
  WGMMA(type, n) NAMES(low, high) DESCRIPTOR(at) ", " #adds ", 1, 1, 0;"

// One statement from fence to wait, so that the compiler touches no register while the tensor cores do.
// pmevent does nothing, but ptxas moves no instruction across it. Else it puts off earlier activations until
// a product needs them, and runs out of registers.
#define BATCH(steps)                                  \
  HOPPER("pmevent 0; wgmma.fence.sync.aligned;" steps \
         "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")

// Blocks and not a loop: see cl/fragments.cl.
#define FOR_STRIP(number, statement) \
  {                                  \
    enum { s = number };             \
    statement;                       \
  }
#if STRIPS == 1
#define EACH_STRIP(statement) FOR_STRIP(0, statement)
#else
#define EACH_STRIP(statement) FOR_STRIP(0, statement) FOR_STRIP(1, statement)
#endif
