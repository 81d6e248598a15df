#pragma once

// The words in which CUDA C and OpenCL C differ. $0, $1 and so on stand for operands.

#include <array>
#include <string_view>

namespace tilefft::ir {

struct dialect {
  using text = std::string_view;

  /// The names of the scalar types and of their pairs, in the order of ir::type.
  std::array<text, 13> scalars;
  std::array<text, 12> pairs;
  text make_pair;    ///< Type, first, second.
  text header;       ///< Name, threads, resident groups, arguments.
  text local_array;  ///< Its size in 16-byte words.
  text global, local;
  text thread, group, barrier;
  /// By ir::usage. Pointer, and the value to store.
  std::array<text, 4> load, store;
  text wide_suffix;
  text float_from_bits, double_from_bits;
  text double_support, narrow_support;
  /// Pointer, and the count to wait for. See device_limits for who may use them.
  text prefetch, wait, signal;
};

inline constexpr dialect cuda{
    .scalars = {"signed char", "unsigned char", "short", "unsigned short", "int", "unsigned",
                "long long", "unsigned long long", "unsigned short", "unsigned short", "float",
                "double", "bool"},
    .pairs = {"char2", "uchar2", "short2", "ushort2", "int2", "uint2", "longlong2", "ulonglong2",
              "ushort2", "ushort2", "float2", "double2"},
    .make_pair = "make_$0($1, $2)",
    .header = "extern \"C\" __global__ void __launch_bounds__($1, $2) $0($3)",
    .local_array = "extern __shared__ uint4 tile[];",
    .global = "",
    .local = "",
    .thread = "threadIdx.x",
    .group = "blockIdx.x",
    .barrier = "__syncthreads();",
    .load = {"*$0", "__ldg($0)", "__ldcs($0)", "__ldcg($0)"},
    .store = {"*$0 = $1;", "*$0 = $1;", "__stcs($0, $1);", "*$0 = $1;"},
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
};

inline constexpr dialect opencl{
    .scalars = {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "ushort",
                "ushort", "float", "double", "bool"},
    .pairs = {"char2", "uchar2", "short2", "ushort2", "int2", "uint2", "long2", "ulong2", "ushort2",
              "ushort2", "float2", "double2"},
    .make_pair = "($0)($1, $2)",
    .header = "__kernel __attribute__((reqd_work_group_size($1, 1, 1))) void $0($3)",
    .local_array = "__local uint4 tile[$0];",
    .global = "__global ",
    .local = "__local ",
    .thread = "get_local_id(0)",
    .group = "get_group_id(0)",
    .barrier = "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    .load = {"*$0", "*$0", "*$0", "*$0"},
    .store = {"*$0 = $1;", "*$0 = $1;", "*$0 = $1;", "*$0 = $1;"},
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
};

}  // namespace tilefft::ir
