#pragma once

// Items that are numbered by their positions in the order of global memory, and not by digits.

#include <cstdint>
#include <functional>

#include "gpu/codegen/tile_context.hpp"

namespace tilefft::gpu {

/// Visits every position within some extents, with neighbouring threads on neighbours in a side's
/// memory. A group of a cluster visits only the positions that it has, or else a run of them.
struct sweep {
  using position = tile_context::position;
  using values = tile_context::values;

  /// The other arguments are those of tile_context::stage_items.
  void run(std::int64_t in_flight, const std::function<values(const position&, ir::value)>& read,
           const std::function<void(const position&, const values&)>& finish) const;

  const tile_context& context;
  const gpu::stage& stage;
  const planner::side& side;
  shape extents;
};

/// A position in the pass, guarded against the tile's overhang. Unlike a branch, a guard lets the
/// compiler interleave the iterations of a sweep.
guarded_position guarded(const tile_context& context, const tile_context::position& at,
                         ir::value guard);

}  // namespace tilefft::gpu
