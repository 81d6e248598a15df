#pragma once

// Whether the parts of a recipe suit a program and a device. A recipe may come from a damaged file
// or from another device, so nothing in it is trusted.

#include <cstddef>

#include "gpu/schedule/pass_sequence.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// Whether the cut can be applied to the passes from `first` on.
bool suits(const planner::cut& cut, const planner::program& program, std::size_t first);

/// Whether each tile computes its pass, and the launch fits the device.
bool suits(const launch_recipe& recipe, const pass_sequence& passes, const device_limits& limits,
           scalar_type precision);

}  // namespace tilefft::gpu
