#pragma once

// Staging is the copy between a side's array and a buffer of plain values, through the side's maps,
// callback, element type and storage. This is its plan; io/staging.hpp runs it.

#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/search/runs.hpp"
#include "plan/pass.hpp"

namespace tilefft::cpu {

/// The bytes of an element in one array: half of it, if the side is split.
inline std::int64_t stored_bytes(const planner::side& side) {
  return static_cast<std::int64_t>(size_of(side.element)) / (side.split ? 2 : 1);
}

/// Roots of unity are made during a call as the outer product of a row of this many and a column.
inline constexpr std::int64_t root_row_length = 32;
/// The scalars that `count` such roots take, with their row and column.
constexpr std::int64_t root_room(std::int64_t count) { return 4 * count + 6 * root_row_length; }

/// The lines that are staged.
struct line_shape {
  int rank;          ///< Of the whole transform, as callbacks see it.
  int axis, across;  ///< The dimensions along a line, and from one to its neighbour.
  std::int64_t n;    ///< The positions of a line.
  /// The maps' factors are kept in a table, rather than made for each segment.
  bool keeps_factors;
};

struct staging_plan {
  planner::side side;
  bool load;  ///< From the array to the buffer; else the reverse.
  line_shape shape;
  /// The runs see complex values: the array's elements, or the inner type of the callback.
  bool is_complex = false;
  /// The elements have the precision of the arithmetic, and there is no callback.
  bool is_native = false;
  /// The maps, up to a join.
  std::vector<run> runs{};
  /// After the runs, the blocks of a long signal are joined, and then cut to its length.
  std::optional<planner::map> join{}, window{};
  /// The runs give every position a value, so a load need not clear the buffer first.
  bool covers_line = false;
  /// Some run's factors are made during the call.
  bool makes_factors = false;
  /// The parts of its scratch, in scalars, each for one segment: the factors, the values that the
  /// runs see, and the values of the callback's outer type.
  std::int64_t factor_room = 0, value_room = 0, outer_room = 0;

  [[nodiscard]] std::int64_t spare_size() const { return factor_room + value_room + outer_room; }
};

/// Throws unsupported_configuration for a map that the CPU lacks.
staging_plan plan_staging(const planner::side& side, bool load, const line_shape& shape,
                          scalar_type precision);

}  // namespace tilefft::cpu
