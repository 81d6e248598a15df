#pragma once

// An estimate of a launch's time. A compute unit is a few resources that its resident groups
// share: device memory, the way to the cache, instruction issue, and local memory. The busiest one
// sets the pace, unless the groups are too few to hide each other's waits.

#include <cstdint>

#include "gpu/search/tile_work.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// Fitted to timings by tools/fit_costs. Times are in nanoseconds of one compute unit.
struct cost_weights {
#include "gpu/search/cost_weights.inc"
};

/// How a pass runs within its launch.
struct pass_setting {
  int threads = 1, resident = 1;
  int index = 0, count = 1;  ///< Among the passes of the launch.
  /// Fused: the bytes of a piece. Otherwise unused.
  std::int64_t piece_bytes = 0;
  bool prefetch = false;
  /// What the tile's layout in local memory adds to its accesses and its size, as factors.
  double conflicts = 1, padding = 1;
};

/// The registers that each thread can have.
int registers_available(const device_limits& limits, int threads, int resident);

/// About how many instructions the pass adds to a kernel's text.
double code_length(const tile_work& work, int threads);

/// In microseconds, with the pass's share of the launch itself.
double pass_time(const tile_work& work, const pass_setting& setting, const device_limits& limits,
                 const cost_weights& weights);

}  // namespace tilefft::gpu
