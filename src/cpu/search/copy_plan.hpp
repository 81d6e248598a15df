#pragma once

// A pass that transforms nothing and changes no type is a strided copy. It needs no arithmetic, so
// the CPU runs it as plain loops over memory.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "plan/pass.hpp"

namespace tilefft::cpu {

/// One dimension of a copy. The strides count elements.
struct copy_loop {
  std::int64_t extent = 1;
  std::int64_t load_stride = 0, store_stride = 0;
  /// How many positions a tile takes.
  std::int64_t tile = 1;
  /// Position p is loaded from position -p, modulo the extent.
  bool is_negated = false;
};

/// A copy goes a tile at a time. A tile has two dimensions, `row` and `column`.
struct copy_plan {
  planner::side load, store;
  /// Together they walk the tiles, fastest first.
  std::vector<copy_loop> loops{};
  /// Indices into `loops`. The store is most nearly contiguous along a row. If the load is more so
  /// along a column, the copy is a transpose; if not, a tile is part of one row.
  std::size_t row = 0, column = 0;
  bool transposes = false;
  /// The load and the store are the same square, transposed, so tiles are exchanged in pairs.
  bool exchanges = false;
  bool conjugates = false;
  std::int64_t tile_count = 1;
  int threads = 1;
};

/// Nothing if the pass is more than a copy.
std::optional<copy_plan> plan_copy(const planner::pass& pass, int threads);

/// A square transpose in place, which then needs no scratch array. Nothing for any other program.
std::optional<copy_plan> plan_square_transpose(const planner::program& program, int threads);

/// The edge of a transpose's square tile, in elements of this many bytes. Each of its rows spans
/// several cache lines, and two tiles fit in the L1 cache.
constexpr std::int64_t transpose_tile(std::int64_t element_bytes) {
  return element_bytes <= 8 ? 32 : 16;
}

std::string to_string(const copy_plan& plan);

}  // namespace tilefft::cpu
