#pragma once

// Keys under which the results of planning are remembered. A key holds all that a result depends
// on, so a remembered result is the one that would be computed anew.

#include <array>
#include <bit>

#include "gpu/schedule/schedule.hpp"
#include "gpu/schedule/tile.hpp"

namespace tilefft::gpu {

// Each function appends to the key.

/// What the search reads. Offsets, scales and variable sizes are left out.
void add_signature(shape& key, const planner::pass& pass);
void add_signature(shape& key, const planner::program& program);
/// What the search for a layout reads.
void add_signature(shape& key, const tile& tile);
/// What decides the kernels, their arguments' sources and their tables, but for callbacks.
void add_signature(shape& key, const schedule& schedule);
void add_signature(shape& key, const device_limits& limits);

/// The bits of a struct of doubles.
template <class Doubles>
void add_bits(shape& key, const Doubles& doubles) {
  const auto bits =
      std::bit_cast<std::array<std::int64_t, sizeof(Doubles) / sizeof(std::int64_t)>>(doubles);
  key.insert(key.end(), bits.begin(), bits.end());
}

}  // namespace tilefft::gpu
