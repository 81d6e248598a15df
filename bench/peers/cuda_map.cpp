#include "bench/peers/cuda_map.hpp"

#include <nvrtc.h>

#include <array>
#include <vector>

namespace tilefft::bench {
namespace {

constexpr unsigned block_threads = 256, thread_elements = 8;

// Each thread has all its loads in flight before its first store, which saturates the memory.
// Every size is a constant, so that the formula's divisions become multiplications.
constexpr const char* source = R"(
template <class Z> __device__ Z times(Z a, Z b) {
  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
}
template <class Z> __device__ auto norm(Z z) { return z.x * z.x + z.y * z.y; }

extern "C" __global__ void __launch_bounds__(THREADS)
map(const FROM* in, const FROM* __restrict__ table, TO* out) {
  const INDEX first = (INDEX)blockIdx.x * (THREADS * ELEMENTS) + threadIdx.x;
  TO values[ELEMENTS];
#pragma unroll
  for (int k = 0; k < ELEMENTS; ++k) {
    const INDEX i = min(first + k * THREADS, (INDEX)(COUNT - 1));
    values[k] = FORMULA;
  }
#pragma unroll
  for (int k = 0; k < ELEMENTS; ++k) {
    if (first + k * THREADS < (INDEX)COUNT) out[first + k * THREADS] = values[k];
  }
})";

std::string cuda_name(element_type type) {
  const std::string real = type.scalar == scalar_type::float64 ? "double" : "float";
  return type.is_complex ? real + '2' : real;
}

std::string current_architecture() {
  int ordinal = 0, major = 0, minor = 0;
  check(cudaGetDevice(&ordinal));
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, ordinal));
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, ordinal));
  return "sm_" + std::to_string(10 * major + minor);
}

std::vector<char> compile(const std::string& text, const std::string& architecture) {
  nvrtcProgram program = nullptr;
  const std::string target = "--gpu-architecture=" + architecture;
  const std::array options{target.c_str(), "--std=c++17"};
  nvrtcCreateProgram(&program, text.c_str(), "map.cu", 0, nullptr, nullptr);
  const nvrtcResult status = nvrtcCompileProgram(program, options.size(), options.data());
  std::size_t size = 0;
  nvrtcGetCUBINSize(program, &size);
  std::vector<char> cubin(size);
  nvrtcGetCUBIN(program, cubin.data());
  nvrtcDestroyProgram(&program);
  if (status != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(status));
  return cubin;
}

}  // namespace

cuda_map::cuda_map(element_type from, element_type to, std::size_t count,
                   const std::string& formula)
    : blocks_((count - 1) / (block_threads * thread_elements) + 1) {
  std::string text;
  const auto define = [&](const std::string& name, const std::string& value) {
    text += "#define " + name + ' ' + value + '\n';
  };
  define("FROM", cuda_name(from));
  define("TO", cuda_name(to));
  define("INDEX", count >> 31 == 0 ? "unsigned" : "unsigned long long");
  define("COUNT", std::to_string(count));
  define("THREADS", std::to_string(block_threads));
  define("ELEMENTS", std::to_string(thread_elements));
  define("FORMULA", formula);

  const std::vector<char> cubin = compile(text + source, current_architecture());
  CUmodule loaded = nullptr;
  check(cuModuleLoadDataEx(&loaded, cubin.data(), 0, nullptr, nullptr));
  module_.reset(loaded, cuModuleUnload);
  check(cuModuleGetFunction(&function_, loaded, "map"));
}

void cuda_map::launch(cudaStream_t stream, void* in, void* table, void* out) const {
  std::array<void*, 3> arguments{&in, &table, &out};
  check(cuLaunchKernel(function_, blocks_, 1, 1, block_threads, 1, 1, 0, stream, arguments.data(),
                       nullptr));
}

}  // namespace tilefft::bench
