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
  text local_array;  ///< Its size in 16-byte words.
  text global, local;
  text thread, group, barrier;
  /// By ir::usage. Pointer, and the value to store.
  std::array<text, 5> load, store;
  text wide_suffix;
  text float_from_bits, double_from_bits;
  text double_support, narrow_support;
  /// Pointer, and the count to wait for. See device_limits for who may use them.
  text prefetch, wait, signal;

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
    .wait =
        R"(for (int seen = 0; seen < $1;) )"
        R"(asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(seen) : "l"($0) : "memory");)",
    .signal = R"(asm volatile("red.release.gpu.global.add.s32 [%0], 1;" : : "l"($0) : "memory");)",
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
    .wait = "while (atomic_add($0, 0) < $1) {}",
    .signal = "atomic_inc($0);",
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
    .no_contraction = "#pragma OPENCL FP_CONTRACT OFF\n",
    .divides_exactly = false,
    .interpreter_header = "__kernel void $0($2, __local uint4* tile) {\n",
};

}  // namespace tilefft::ir
