#pragma once

// What one tile asks of a GPU, counted from its plan without writing the kernel.

#include <cstdint>
#include <vector>

#include "gpu/schedule/tile.hpp"

namespace tilefft::gpu {

struct stage_work {
  int items;  ///< Butterflies, or points to copy.
  int legs;   ///< The points of an item.
  /// For one item.
  float arithmetic, accesses, indexing, cache_bytes;
  float table_reads = 0;
};

/// The accesses of a tile to one side's memory, in bytes.
struct traffic {
  double bytes = 0;
  /// What lies contiguous in one access of the threads in lockstep, and in the whole tile.
  double access_run = 1, tile_run = 1;
  /// Those runs start on multiples of these.
  double access_alignment = 1, tile_alignment = 1;
};

struct tile_work {
  /// `tiles` is the number in the whole call.
  tile_work(const planner::pass& step, const tile_plan& plan, const tile& box,
            scalar_type precision, double tiles);

  double tiles;
  bool is_double, filtered, held;
  std::int64_t local_bytes;
  /// Those that hold a thread's largest butterfly.
  int data_registers = 0;
  double table_bytes = 0;
  traffic load, store;
  std::vector<stage_work> stages;
};

/// The additions and multiplications of one butterfly, with a fused pair as one.
double butterfly_operations(int radix);

}  // namespace tilefft::gpu
