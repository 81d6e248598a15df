#pragma once

// Devices to plan for on a machine that lacks them.

#include "support/device_limits.hpp"

namespace tilefft::test {

/// An H100 as CUDA shows it.
inline device_limits h100_cuda_limits() {
  return {.compute_units = 132,
          .cache_bytes = 50 << 20,
          .max_group_threads = 1024,
          .group_local_bytes = 227 << 10,
          .unit_local_bytes = 228 << 10,
          .groups_can_wait = true,
          .max_cluster_groups = 16,
          .has_prefetch = true,
          .has_cache_control = true};
}

inline device_limits h200_cuda_limits() {
  device_limits limits = h100_cuda_limits();
  limits.cache_bytes = 60 << 20;
  limits.unit_memory_rate = 36472;
  return limits;
}

/// An H100 without what only CUDA can do, so that OpenCL can run its tiles.
inline device_limits h100_limits() {
  device_limits limits = h100_cuda_limits();
  limits.groups_can_wait = limits.has_prefetch = limits.has_cache_control = false;
  limits.max_cluster_groups = 1;
  return limits;
}

inline device_limits small_gpu_limits() {
  return {.compute_units = 8,
          .cache_bytes = 2 << 20,
          .max_group_threads = 256,
          .group_local_bytes = 32 << 10,
          .unit_local_bytes = 64 << 10,
          .unit_threads = 1024};
}

/// So little room that short transforms take the paths of long ones: several passes, fused in
/// pieces. CUDA and Oclgrind can run its kernels, in which groups wait for each other.
inline device_limits tiny_gpu_limits() {
  return {.compute_units = 1,
          .cache_bytes = 96 << 10,
          .max_group_threads = 64,
          .warp_size = 8,
          .group_local_bytes = 4 << 10,
          .unit_local_bytes = 32 << 10,
          .unit_threads = 256,
          .groups_can_wait = true,
          .has_prefetch = true,
          .has_cache_control = true};
}

/// The same with clusters in place of fused launches, so that any device can run its kernels.
inline device_limits tiny_cluster_limits() {
  device_limits limits = tiny_gpu_limits();
  limits.groups_can_wait = false;
  limits.max_cluster_groups = 12;
  limits.unit_local_bytes = 8 << 10;
  limits.reserved_local_bytes = 0;
  return limits;
}

}  // namespace tilefft::test
