#pragma once

// CUB's primitives, behind plain functions, so that only cub.cu needs nvcc.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace tilefft::bench {

struct cub_arrays {
  cudaStream_t stream;
  void* workspace;
  std::size_t workspace_bytes;
  int count;
  const std::uint32_t *keys, *values;
  std::uint32_t *keys_out, *values_out;
};

cudaError_t cub_reduce(cub_arrays a);
cudaError_t cub_inclusive_scan(cub_arrays a);
cudaError_t cub_radix_sort_keys(cub_arrays a);
cudaError_t cub_radix_sort_pairs(cub_arrays a);
cudaError_t cub_merge_sort(cub_arrays a);
/// Of the keys' bytes, in 256 bins.
cudaError_t cub_histogram(cub_arrays a);

}  // namespace tilefft::bench
