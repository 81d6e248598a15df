#pragma once

// How well a tile's accesses to global memory are coalesced.

#include "gpu/schedule/tile.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// The accesses of one tile to one side's memory. A run is a stretch of contiguous bytes. All sizes
/// are in bytes.
struct traffic {
  double bytes = 0;
  /// The length of the runs in one access of a warp, and in the tile as a whole.
  double warp_run = 1, tile_run = 1;
  /// Those runs start on multiples of these, which are at most a cache line.
  double warp_alignment = 1, tile_alignment = 1;
};

/// The traffic of a tile's load or store. Maps such as padding and folding make
/// `elements_per_point` differ from 1.
traffic traffic_of(const planner::pass& pass, const tile_recipe& recipe, const tile& tile,
                   bool is_load, double elements_per_point, const device_limits& limits);

}  // namespace tilefft::gpu
