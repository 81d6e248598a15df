#pragma once

// The stretches of contiguous memory that a tile loads, for hints to the cache that cover many
// elements at once.

#include <cstdint>

#include "gpu/schedule/tile.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// The positions that a tile loads. Those of a real axis are its samples or its bins.
shape loaded_extents(const planner::pass& pass, const tile& tile);

struct loaded_runs {
  loaded_runs(const planner::pass& pass, const tile& tile);

  /// Whether each group of the tile can prefetch its part of a run with one instruction.
  [[nodiscard]] bool suit_bulk_prefetch(const device_limits& limits) const;

  /// The elements of a run. It is 1 where a map moves them.
  std::int64_t length = 1;
  /// The positions at which runs start. A dimension that lies within a run has an extent of 1.
  shape starts;
  /// The dimension along which a run's neighbouring elements lie.
  int fastest;
  /// A run's outermost dimension, if that is not transformed and the tile may overhang it, or -1.
  int cut_short_by = -1;

 private:
  std::int64_t bytes_for_group_;
};

}  // namespace tilefft::gpu
