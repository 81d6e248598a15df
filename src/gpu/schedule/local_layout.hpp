#pragma once

#include <cstdint>

#include "gpu/schedule/tile.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// Where a tile's points lie in local memory, counted in points.
struct local_layout {
  shape strides;           ///< One for each digit.
  std::int64_t spare = 0;  ///< Rader: where a line keeps point 0, from the start of the line.
  std::int64_t size = 0;
  /// The cycles that the stages' accesses take, over those they would take with no bank conflict.
  double conflicts = 1;
};

/// The points that a tile needs with no padding.
std::int64_t least_local_points(const tile& box);

/// Pads the digits so that the threads of each stage meet different banks, and orders the lanes of
/// the stages that are free to choose. So many groups must still fit a compute unit.
local_layout lay_out(tile& box, std::int64_t point_bytes, const device_limits& limits,
                     int resident);

}  // namespace tilefft::gpu
