#pragma once

#include <memory>

#include "cpu/node.hpp"

namespace tilefft::cpu {

/// Follows the last pass of a real transform of several axes, and sets the imaginary parts that
/// planner::side::spectrum_axes names to +0, while the pass's piece is still in the cache.
/// Any other pass is returned as it is: a real one does this itself, and so does a callback's
/// stage.
std::unique_ptr<node> with_real_bins(std::unique_ptr<node> pass, const planner::pass& step);

}  // namespace tilefft::cpu
