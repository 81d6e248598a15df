#pragma once

// The CUDA driver functions that the benchmark and VkFFT call, bound late.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "bench/late_binding.hpp"

#define cuDeviceGet TILEFFT_LATE("libcuda.so.1", cuDeviceGet)
#define cuDeviceGetAttribute TILEFFT_LATE("libcuda.so.1", cuDeviceGetAttribute)
#define cuFuncSetAttribute TILEFFT_LATE("libcuda.so.1", cuFuncSetAttribute)
#define cuLaunchKernel TILEFFT_LATE("libcuda.so.1", cuLaunchKernel)
#define cuMemcpyHtoD_v2 TILEFFT_LATE("libcuda.so.1", cuMemcpyHtoD_v2)
#define cuModuleGetFunction TILEFFT_LATE("libcuda.so.1", cuModuleGetFunction)
#define cuModuleGetGlobal_v2 TILEFFT_LATE("libcuda.so.1", cuModuleGetGlobal_v2)
#define cuModuleLoadDataEx TILEFFT_LATE("libcuda.so.1", cuModuleLoadDataEx)
#define cuModuleUnload TILEFFT_LATE("libcuda.so.1", cuModuleUnload)

namespace tilefft::bench {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void check(CUresult status) {
  if (status != CUDA_SUCCESS) throw std::runtime_error("CUDA error " + std::to_string(status));
}

}  // namespace tilefft::bench
