#pragma once

// What the stages of one tile have in common: its geometry, its accesses to global and shared
// memory, and the division of a stage's work among the threads.

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "gpu/codegen/exchange.hpp"
#include "gpu/codegen/side_access.hpp"
#include "gpu/codegen/spread_digit.hpp"
#include "gpu/schedule/shared_layout.hpp"
#include "gpu/schedule/tile.hpp"

namespace tilefft::gpu {

/// Where a group's tile lies in its pass. For each dimension it has the first position, and how
/// many of the tile's positions are valid, since the last tile may overhang the data.
struct tile_origin {
  std::vector<ir::value> first, valid;
};

class tile_context {
 public:
  /// A position within the tile, for each dimension.
  using position = std::vector<ir::value>;
  using values = std::vector<complex_value>;

  tile_context(kernel_scope& scope, const planner::pass& pass, const tile_recipe& recipe,
               const device_limits& limits, tile_origin origin, const side_access& load,
               const side_access& store);

  /// The work of a stage, as numbered items: butterflies, or points to copy.
  struct stage_items {
    std::int64_t count;
    /// A thread reads this many items before it finishes one, so their latencies overlap.
    std::int64_t in_flight;
    /// Whether the stage loads from global memory, and whether it stores to it.
    bool is_first, is_last;
    /// Loads an item's points, given its number and a guard.
    std::function<values(ir::value, ir::value)> read;
    /// Computes the item from those points, and stores the results.
    std::function<void(ir::value, values)> finish;
    /// If set, the items for which it is false are skipped.
    std::function<ir::value(ir::value)> is_wanted{};

    [[nodiscard]] ir::value is_active(ir::value item) const;
  };
  /// Emits items of a stage. Thread t of T takes items t, t + T, t + 2T and so on, one in each
  /// iteration. Where the groups of a cluster divide no digit, each takes a run of the items.
  void for_each_item(const stage& stage, stage_items items) const;

  /// Whether a position lies within the pass, which the last tiles may overhang.
  [[nodiscard]] ir::value is_inside(const position& at) const;
  /// The position in the pass of a position in the tile.
  [[nodiscard]] guarded_position in_pass(const position& at, ir::value guard) const;
  /// Loads a point for the stages, which always transform forward. It packs two reals in one point,
  /// and for a backward transform takes the conjugate.
  [[nodiscard]] complex_value load_point(const guarded_position& at) const;
  /// The reverse of load_point, which also applies the pass's scale.
  void store_point(const guarded_position& at, complex_value v) const;

  /// The offset in shared memory of a point, which is indexed by the input or the output weights.
  [[nodiscard]] ir::value offset(const position& at, bool by_output, ir::value guard) const;
  /// The same for a result. A tile that convolves ends in the order of its input.
  [[nodiscard]] ir::value result_offset(const position& at, ir::value guard) const {
    return offset(at, !tile.convolves, guard);
  }

  kernel_scope& scope;
  const planner::pass& pass;
  const tile_recipe& recipe;
  const device_limits& limits;
  gpu::tile tile;
  const shared_layout layout;
  const side_access load, store;
  const ir::value scale;
  mutable exchange shared;
  const ir::value rank;  ///< Of this group, within its cluster.
  const tile_origin origin;

  /// Digit d, as the groups of a cluster divide it.
  [[nodiscard]] spread_digit spread(int d) const {
    return {tile.digits[d].extent, tile.groups, tile.is_mirrored, rank};
  }

 private:
  [[nodiscard]] stage_items own_run_of(const stage_items& all) const;
  void for_each_item_in_registers(const stage_items& items) const;
  [[nodiscard]] ir::value rader_offset(ir::value p, ir::value guard) const;

  /// The stage of the latest items, and the threads in their last iteration unless that is full.
  mutable const stage* latest_stage_ = nullptr;
  mutable std::int64_t busy_threads_ = 0;
  mutable bool may_push_ = false;  ///< The other groups of the cluster are ready for it.
};

/// The mixed-radix digits of a number, the lowest first. The highest is not reduced by its extent.
std::vector<ir::value> digits_of(ir::value number, const shape& extents);

}  // namespace tilefft::gpu
