#pragma once

// The cost model: an estimate of the time that a pass takes.
//
// A tile uses five resources of its SM: its part of the DRAM bandwidth, the paths to L2 and to the
// rest of a cluster, instruction issue, and the array of L1 and shared memory. As in a roofline
// model, the busiest of them sets the time for each tile, unless the occupancy is too low to hide
// the latency of a group:
//
//   time = launch + (tiles for each SM) * max(dram, l2, cluster, issue, l1, latency / groups)

#include <cstdint>

#include "gpu/search/tile_work.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// Fitted to timings of an H100 and an H200 by tools/fit_costs.
struct cost_weights {
#include "gpu/search/cost_weights.inc"
};

/// What the launch decides for one of its passes.
struct pass_config {
  int threads = 1, resident = 1;
  /// It is pass `index` of the launch's `count`.
  int index = 0, count = 1;
  std::int64_t piece_bytes = 0;  ///< Only if fused.
  bool prefetch = false;
  bool streams = false;  ///< Its loads and stores tell the caches to evict their data first.
  /// The factors by which bank conflicts multiply the accesses to shared memory, and padding its
  /// size. Both are 1 until the tile has a layout.
  double conflicts = 1, padding = 1;
};

/// About how many instructions the pass adds to its kernel.
double code_length(const tile_work& work, int threads);

/// In microseconds, with the pass's part of the launch overhead.
double pass_time(const tile_work& work, const pass_config& config, const device_limits& limits,
                 const cost_weights& weights);

}  // namespace tilefft::gpu
