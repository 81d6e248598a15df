#include "runtime/backends.hpp"

#include <algorithm>
#include <array>

#include "runtime/cuda/cuda.hpp"
#include "runtime/opencl/opencl.hpp"

namespace tilefft::runtime {
namespace {

constexpr std::array table{
    gpu_backend{backend::cuda, "cuda", cuda_devices, ir::cuda},
    gpu_backend{backend::opencl, "opencl", opencl_devices, ir::opencl},
};

}  // namespace

std::span<const gpu_backend> gpu_backends() { return table; }

const gpu_backend& backend_of(const device& device) {
  return *std::ranges::find(table, device.backend, &gpu_backend::id);
}

}  // namespace tilefft::runtime
