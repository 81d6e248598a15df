#pragma once

#include <cstdint>

namespace tilefft {

/// All that planning knows of a device. Tests fill one in to plan for a device that is not there.
struct device_limits {
  bool has_double = true;
  int compute_units = 1;
  /// The cache that keeps data between passes: a GPU's L2, or one CPU core's.
  std::int64_t cache_bytes = 0;

  // GPUs only. A group is a CUDA thread block, a compute unit is an SM, and local memory is what
  // CUDA calls shared memory. A back end asks the device for each size in this first part, as far
  // as its API tells.

  int max_group_threads = 256;
  /// The threads that run in lockstep: a warp, or AMD's wavefront.
  int warp_size = 32;
  /// The most shared memory that one group can have.
  std::int64_t group_local_bytes = 32768;
  /// The shared memory, threads and 32-bit registers of one SM, which bound its occupancy.
  std::int64_t unit_local_bytes = 65536;
  int unit_threads = 2048;
  int unit_registers = 65536;
  /// A group may wait for groups of its launch that have started, as their tickets show.
  bool groups_can_wait = false;
  /// The most groups that can form a cluster: they run at the same time, and reach each other's
  /// shared memory.
  int max_cluster_groups = 1;
  /// A kernel can fetch memory into the cache ahead of its use.
  bool has_prefetch = false;
  /// One instruction can prefetch a long run, and another can discard a cache line.
  bool has_cache_control = false;
  /// Each 32 threads of a group form a sub-group, whose lanes can read each other's values.
  bool has_sub_groups = false;
  bool has_64_bit_atomics = true;
  /// One instruction adds a float or a double to memory.
  bool has_real_atomics = false;
  /// The operations on float that take the time of one on double. It is 64 on a GeForce card.
  int floats_per_double = 2;
  /// The peak rate of device memory over the number of SMs, in MB/s. The default is an H100's.
  std::int64_t unit_memory_rate = 25396;

  // No back end asks for the rest. The defaults are those of NVIDIA's recent GPUs.

  /// The groups that one SM can hold. Some hold 32, but none fewer than this.
  int unit_groups = 16;
  /// An SM is divided into partitions, each with its own warp scheduler and register file.
  int unit_partitions = 4;
  int max_thread_registers = 255;
  /// A thread's registers are allocated in multiples of this.
  int register_allocation_unit = 8;
  /// The shared memory that the system takes for each resident group, beyond what it asks for.
  std::int64_t reserved_local_bytes = 1024;
  /// The banks of shared memory, each of which serves 4 bytes in a cycle. A power of two.
  int local_banks = 32;
  /// The L1 cache and shared memory split one array, in this many equal parts. L1 keeps at least
  /// one of them.
  int l1_parts = 8;
  /// The neighbouring threads whose accesses to global memory are coalesced into one request.
  int coalesced_threads = 32;
  /// The caches move data in sectors, and tag it in lines.
  std::int64_t sector_bytes = 32;
  std::int64_t cache_line_bytes = 128;
};

}  // namespace tilefft
