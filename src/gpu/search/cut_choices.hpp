#pragma once

#include <cstddef>
#include <vector>

#include "gpu/search/axis_choices.hpp"

namespace tilefft::gpu {

/// The cuts worth weighing for the passes of a program from `first` on. Never empty.
std::vector<planner::cut> cut_choices(const planner::program& whole, std::size_t first,
                                      axis_choices& axes);

}  // namespace tilefft::gpu
