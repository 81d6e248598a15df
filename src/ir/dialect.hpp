#pragma once

// The words in which CUDA C and OpenCL C differ. $0, $1 and so on stand for operands.

#include <array>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tilefft::ir {

/// A pattern with its operands put in.
inline std::string fill(std::string_view pattern, std::initializer_list<std::string> operands) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$') {
      text += std::data(operands)[pattern[++i] - '0'];
    } else {
      text += pattern[i];
    }
  }
  return text;
}

struct dialect {
  using text = std::string_view;

  /// The names of the scalar types and the stems of their vectors' names, in the order of ir::type.
  std::array<text, 13> scalars;
  std::array<text, 12> vectors;
  text make_vector;  ///< Type, lanes.
  text header;       ///< Name, threads, resident groups, arguments.
  text prologue;
  text local_array;  ///< Its size in 16-byte words.
  text global, local;
  text thread, group, barrier;
  /// By ir::usage. Pointer, and the value to store.
  std::array<text, 5> load, store;
  text wide_suffix;
  text float_from_bits, double_from_bits;
  text double_support, narrow_support;
  /// Pointer, and the bytes or the count to wait for. See device_limits for who may use them.
  text prefetch, prefetch_run, discard, wait, signal;
  text cache_support;  ///< For prefetch_run and discard.

  text reinterpret;  ///< Type, value.
  /// pop_count, leading_zeros and multiply_high, each on 32 and on 64 bits.
  std::array<text, 6> bit_operations;
  /// A function's name is a prefix, for 32 or 64 bits, and a word, by atomic_operation.
  std::array<text, 2> atomic_prefixes;
  std::array<text, 8> atomics;
  std::array<text, 6> lane_operations;
  std::array<text, 3> fences;  ///< By scope.
  text reinterpret_support, polling_support, lane_support, wide_atomic_support;
  /// Whether a guard may be printed as `thread - count < 0`, whose difference many guards share.
  /// Intel's OpenCL compiler for CPUs takes some of these to be always true.
  bool compares_differences;

  /// Without clusters, one work-group plays all the groups of a cluster. That gains no speed, but
  /// lets any device check such a kernel.
  bool has_clusters;
  text cluster_support;  ///< Defines in_group(tile, rank), which is a group's shared memory.
  text expect_pushes;    ///< The 16-byte word that counts them, and their bytes.
  text push;             ///< Pointer, value, owner.
  std::array<text, 3> cluster_barriers;  ///< By cluster_event.
  text full_cluster_barrier;             ///< It orders every access, for the interpreter.

  /// Heads a kernel that rounds as it is written.
  text no_contraction;
  /// Whether quotients and square roots are correctly rounded, and so the same in any kernel.
  bool divides_exactly;
  /// The start of the interpreter, up to its first statement. Name, most threads, arguments.
  text interpreter_header;
};

inline constexpr dialect cuda{
    .scalars = {"signed char", "unsigned char", "short", "unsigned short", "int", "unsigned",
                "long long", "unsigned long long", "unsigned short", "unsigned short", "float",
                "double", "bool"},
    .vectors = {"char", "uchar", "short", "ushort", "int", "uint", "longlong", "ulonglong",
                "ushort", "ushort", "float", "double"},
    .make_vector = "make_$0($1)",
    .header = "extern \"C\" __global__ void __launch_bounds__($1, $2) $0($3)",
    // The kernel may start before the one ahead of it has ended: see cuda_queue::launch_with_size.
    // No launch has a second dimension, but the branch keeps the compiler from loading too early.
    .prologue = R"(#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" : : : "memory");
  if (blockIdx.y != 0) return;
#endif
)",
    .local_array = "extern __shared__ uint4 tile[];",
    .global = "",
    .local = "",
    .thread = "threadIdx.x",
    .group = "blockIdx.x",
    .barrier = "__syncthreads();",
    .load = {"*$0", "__ldg($0)", "__ldcs($0)", "__ldcg($0)", "poll($0)"},
    .store = {"*$0 = $1;", "*$0 = $1;", "__stcs($0, $1);", "*$0 = $1;", "post($0, $1);"},
    .wide_suffix = "LL",
    .float_from_bits = "__uint_as_float($0)",
    .double_from_bits = "__longlong_as_double($0)",
    .double_support = "",
    .narrow_support = R"(__device__ float from_half(unsigned short h) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(h));
  return x;
}
__device__ unsigned short to_half(float x) {
  unsigned short h;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(h) : "f"(x));
  return h;
}
__device__ float from_bfloat16(unsigned short h) { return __uint_as_float((unsigned)h << 16); }
__device__ unsigned short to_bfloat16(float x) {
  const unsigned u = __float_as_uint(x);
  return x != x ? 0x7fc0 : (u + 0x7fff + (u >> 16 & 1)) >> 16;
}
)",
    .prefetch = R"(asm volatile("prefetch.global.L2 [%0];" : : "l"($0));)",
    .prefetch_run = "prefetch_run((size_t)$0, $1);",
    .discard = "discard_line((size_t)$0, $1);",
    .wait =
        R"(for (int seen = 0; seen < $1;) )"
        R"(asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"($0) : "memory");)",
    .signal = R"(asm volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"($0) : "memory");)",
    .cache_support = R"(__device__ void prefetch_run(size_t first, int bytes) {
#if __CUDA_ARCH__ >= 900
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" : : "l"(first & ~15ull), "r"(bytes & ~15));
#endif
}
__device__ void discard_line(size_t first, int bytes) {
#if __CUDA_ARCH__ >= 800
  const int skipped = -first % 128;
  if (skipped + 128 > bytes) return;
  asm volatile("discard.global.L2 [%0], 128;" : : "l"(first + skipped) : "memory");
#endif
}
)",
    .reinterpret = "as<$0>($1)",
    .bit_operations = {"__popc($0)", "__popcll($0)", "__clz($0)", "__clzll($0)", "__umulhi($0, $1)",
                       "__umul64hi($0, $1)"},
    .atomic_prefixes = {"atomic", "atomic"},
    .atomics = {"Add", "Min", "Max", "And", "Or", "Xor", "Exch", "CAS"},
    .lane_operations = {"__shfl_sync(~0u, $0, $1)", "__shfl_up_sync(~0u, $0, $1)",
                        "__shfl_down_sync(~0u, $0, $1)", "__ballot_sync(~0u, $0)",
                        "__match_any_sync(~0u, $0)", "match_bit($0, $1)"},
    .fences = {"__syncwarp();", "__threadfence_block();", "__threadfence();"},
    .reinterpret_support = R"(template <class To, class From>
__device__ To as(From x) {
  union { From from; To to; } both = {x};
  return both.to;
}
)",
    .polling_support = R"(__device__ unsigned poll(volatile unsigned* p) {
  unsigned x;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(x) : "l"(p) : "memory");
  return x;
}
__device__ unsigned long long poll(volatile unsigned long long* p) {
  unsigned long long x;
  asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(x) : "l"(p) : "memory");
  return x;
}
__device__ void post(volatile unsigned* p, unsigned x) {
  asm volatile("st.relaxed.gpu.u32 [%0], %1;" : : "l"(p), "r"(x) : "memory");
}
__device__ void post(volatile unsigned long long* p, unsigned long long x) {
  asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(p), "l"(x) : "memory");
}
)",
    // In PTX, since from C the compiler makes twice as many instructions.
    .lane_support = R"(__device__ unsigned match_bit(unsigned x, unsigned bit) {
  unsigned lanes;
  asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
               "  vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
               : "=&r"(lanes) : "r"(x), "r"(bit));
  return lanes;
}
)",
    .wide_atomic_support = "",
    .compares_differences = true,
    .has_clusters = true,
    // Before CUDA 12.8, a fence cannot be confined to shared memory.
    .cluster_support = R"(__device__ uint4* in_group(uint4* own, unsigned rank) {
  uint4* there;
  asm("mapa.u64 %0, %1, %2;" : "=l"(there) : "l"(own), "r"(rank));
  return there;
}
__device__ unsigned address_in(unsigned rank, void* own) {
  unsigned there = __cvta_generic_to_shared(own);
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(there) : "r"(rank));
  return there;
}
#define PUSH "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2"
__device__ void push(float2* to, float2 v, unsigned rank, void* count) {
  asm volatile(PUSH ".f32 [%0], {%1, %2}, [%3];"
               : : "r"(address_in(rank, to)), "f"(v.x), "f"(v.y), "r"(address_in(rank, count)));
}
__device__ void push(double2* to, double2 v, unsigned rank, void* count) {
  asm volatile(PUSH ".f64 [%0], {%1, %2}, [%3];"
               : : "r"(address_in(rank, to)), "d"(v.x), "d"(v.y), "r"(address_in(rank, count)));
}
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define RELEASE_OWN "fence.release.sync_restrict::shared::cta.cluster;"
#define TRY_WAIT "mbarrier.try_wait.parity.relaxed.cluster.shared.b64"
#define ACQUIRE_PUSHES "fence.acquire.sync_restrict::shared::cluster.cluster;"
#else
#define RELEASE_OWN "fence.acq_rel.cluster;"
#define TRY_WAIT "mbarrier.try_wait.parity.acquire.cluster.shared.b64"
#define ACQUIRE_PUSHES ""
#endif
#define MEET(fence) \
  asm volatile(fence "barrier.cluster.arrive.relaxed; barrier.cluster.wait;" : : : "memory")
__device__ void expect_pushes(void* count, unsigned bytes) {
  asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
               "fence.mbarrier_init.release.cluster;"
               : : "r"((unsigned)__cvta_generic_to_shared(count)), "r"(bytes) : "memory");
}
__device__ void await_pushes(void* count) {
  asm volatile("{ .reg .pred done; again: " TRY_WAIT " done, [%0], 0; @!done bra again; }"
               ACQUIRE_PUSHES : : "r"((unsigned)__cvta_generic_to_shared(count)) : "memory");
}
)",
    .expect_pushes =
        "uint4* const count = tile + $0; if (threadIdx.x == 0) expect_pushes(count, $1);",
    .push = "push($0, $1, $2, count);",
    .cluster_barriers = {R"(MEET("");)", "MEET(RELEASE_OWN);", "await_pushes(count);"},
    .full_cluster_barrier =
        R"(asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");)",
    .no_contraction = "// Compile with --fmad=false.\n",
    .divides_exactly = true,
    .interpreter_header = R"(typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
#define as_float __uint_as_float
#define as_uint __float_as_uint
#define as_double __longlong_as_double
#define as_ulong __double_as_longlong
extern "C" __global__ void __launch_bounds__($1, 1) $0($2) {
  extern __shared__ uint4 tile[];
)",
};

inline constexpr dialect opencl{
    .scalars = {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "ushort",
                "ushort", "float", "double", "bool"},
    .vectors = {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "ushort",
                "ushort", "float", "double"},
    .make_vector = "($0)($1)",
    .header = "__kernel __attribute__((reqd_work_group_size($1, 1, 1))) void $0($3)",
    .prologue = "",
    .local_array = "__local uint4 tile[$0];",
    .global = "__global ",
    .local = "__local ",
    .thread = "get_local_id(0)",
    .group = "get_group_id(0)",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    .load = {"*$0", "*$0", "*$0", "*$0", "*$0"},
    .store = {"*$0 = $1;", "*$0 = $1;", "*$0 = $1;", "*$0 = $1;", "*$0 = $1;"},
    .wide_suffix = "L",
    .float_from_bits = "as_float($0)",
    .double_from_bits = "as_double($0)",
    .double_support = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n",
    .narrow_support = R"(float from_half(ushort h) { return vload_half(0, (const half*)&h); }
ushort to_half(float x) {
  ushort h;
  vstore_half_rte(x, 0, (half*)&h);
  return h;
}
float from_bfloat16(ushort h) { return as_float((uint)h << 16); }
ushort to_bfloat16(float x) {
  const uint u = as_uint(x);
  return x != x ? 0x7fc0 : (u + 0x7fff + (u >> 16 & 1)) >> 16;
}
)",
    .prefetch = "prefetch($0, 1);",
    .prefetch_run = "prefetch((__global const char*)$0, $1);",
    .discard = "discard_line((__global char*)$0, $1);",
    .wait = "while (atomic_add($0, 0) < $1) {}",
    .signal = "atomic_inc($0);",
    // No OpenCL device claims cache control. In tests, these NaNs show a line that was still
    // needed.
    .cache_support = R"(void discard_line(__global char* first, int bytes) {
  const int skipped = -(size_t)first % 128;
  for (int i = 0; i < 128 && skipped + 128 <= bytes; ++i) first[skipped + i] = -1;
}
)",
    .reinterpret = "as_$0($1)",
    .bit_operations = {"popcount($0)", "popcount($0)", "clz($0)", "clz($0)", "mul_hi($0, $1)",
                       "mul_hi($0, $1)"},
    .atomic_prefixes = {"atomic_", "atom_"},
    .atomics = {"add", "min", "max", "and", "or", "xor", "xchg", "cmpxchg"},
    .lane_operations = {},  // OpenCL 1.2 has no sub-groups.
    .fences = {"", "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
               "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"},
    .reinterpret_support = "",
    .polling_support = "",
    .lane_support = "",
    .wide_atomic_support =
        "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n",
    .compares_differences = false,
    .has_clusters = false,
    .cluster_support = "",
    .expect_pushes = "",
    .push = "",
    .cluster_barriers = {},
    .full_cluster_barrier = "",
    .no_contraction = "#pragma OPENCL FP_CONTRACT OFF\n",
    .divides_exactly = false,
    .interpreter_header = "__kernel void $0($2, __local uint4* tile) {\n",
};

}  // namespace tilefft::ir
