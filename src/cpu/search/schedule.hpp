#pragma once

#include <memory>

#include "cpu/node.hpp"
#include "plan/pass.hpp"

namespace tilefft::cpu {

/// Puts a program's passes in loops, so that neighbouring passes work on one piece of the data
/// while it is in the cache. The scratch array holds `held` positions of each dimension at a time.
std::unique_ptr<node> make_schedule(const planner::program& program, const planner::shape& held,
                                    const host_limits& limits);

}  // namespace tilefft::cpu
