#pragma once

// The highest level of the search: whether to leave a pass alone, merge it with the next ones,
// split it into several, or rewrite it as Bluestein's convolution.

#include <cstddef>
#include <vector>

#include "gpu/search/axis_choices.hpp"

namespace tilefft::gpu {

/// The cuts worth weighing for the pass at `first`. Never empty.
std::vector<planner::cut> cut_choices(const planner::program& program, std::size_t first,
                                      const device_limits& limits, axis_choices& axes);

}  // namespace tilefft::gpu
