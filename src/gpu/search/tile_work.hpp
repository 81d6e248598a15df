#pragma once

// What one tile, or in a cluster one group of it, asks of a GPU: instructions, registers and bytes,
// counted from its recipe without writing the kernel. The counts do not depend on the number of
// threads.

#include <cstdint>

#include "gpu/schedule/tile.hpp"
#include "gpu/search/traffic.hpp"

namespace tilefft::gpu {

inline constexpr std::int64_t register_bytes = 4;

/// A stage is a number of items, which the threads divide among them. An item is one butterfly, or
/// one point or pair of bins to copy.
struct stage_work {
  int items = 0;
  int legs = 1;            ///< The points of an item.
  bool holds_all = false;  ///< A thread reads all its items before it finishes one.

  // The rest is for one item.

  /// Instructions: floating-point ones, loads and stores, and integer ones for addresses and
  /// guards.
  float arithmetic = 0, accesses = 0, indexing = 0;
  /// The bytes that it moves through the array that shared memory and L1 are made of.
  float l1_bytes = 0;
  /// Those of the accesses that read twiddles or other tables.
  float table_reads = 0;
};

struct tile_work {
  tile_work(const planner::pass& pass, const tile_recipe& recipe, const tile& tile,
            scalar_type precision, const device_limits& limits, double tiles);

  /// Counts the stages again, for a recipe that differs only in `chained`.
  void count_stages(const planner::pass& pass, const tile_recipe& recipe, const tile& tile,
                    scalar_type precision);

  double tiles;  ///< How many such tiles the call has.
  bool is_double, filtered;
  bool prefetches_in_bulk;  ///< If it prefetches at all.
  bool reads_long_table, stores_scratch;
  /// Its first stage comes back for the bins of a real plane that lie on its edges.
  bool revisits_edges;
  int exchange_steps;
  std::int64_t shared_bytes;  ///< Without padding.
  /// The registers that hold the legs of the largest butterfly.
  int data_registers = 0;
  /// The size of the tables that every tile reads, and that L1 should therefore keep.
  double table_bytes = 0;
  /// In a cluster: its groups, and the bytes that a group loads from the others'
  /// shared memory and stores to it.
  int groups;
  bool crosses_in_middle, pulls_pairs;
  double pulled_bytes = 0, pushed_bytes = 0;
  traffic load, store;
  double scratch_bytes = 0;  ///< What all the tiles store to the workspace, or else load from it.
  small_vector<stage_work, 6> stages;

  /// The size of a group's points, wherever they live.
  [[nodiscard]] std::int64_t data_bytes() const { return shared_bytes * exchange_steps; }
};

/// The floating-point instructions of one butterfly. A fused multiply-add counts as one.
double butterfly_operations(int radix);

}  // namespace tilefft::gpu
