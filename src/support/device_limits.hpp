#pragma once

#include <cstdint>

namespace tilefft {

/// All that planning knows of a device. Tests fill one in to plan for a device that is not there.
struct device_limits {
  bool has_double = true;
  int compute_units = 1;
  /// The cache that keeps data between passes: a GPU's L2, or one CPU core's.
  std::int64_t cache_bytes = 0;

  // GPUs only.

  int max_group_threads = 256;
  /// The threads that run in lockstep.
  int lockstep_threads = 32;
  std::int64_t group_local_bytes = 32768;
  /// What the groups on one compute unit share.
  std::int64_t unit_local_bytes = 65536;
  int unit_threads = 2048;
  int unit_registers = 65536;
  /// A group may wait for groups of its launch that have started, as their tickets show.
  bool groups_can_wait = false;
  /// A kernel can fetch memory into the cache ahead of its use.
  bool has_prefetch = false;
  /// Each 32 threads of a group form a sub-group, whose lanes can read each other's values.
  bool has_sub_groups = false;
  bool has_64_bit_atomics = true;
  /// One instruction adds a float or a double to memory.
  bool has_real_atomics = false;
};

}  // namespace tilefft
