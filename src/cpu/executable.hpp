#pragma once

// The CPU's back end: search/ chooses a schedule for a program, and build.hpp makes its nodes.

#include <memory>

#include "plan/pass.hpp"
#include "runtime/executable.hpp"
#include "support/device_limits.hpp"

namespace tilefft::cpu {

/// Schedules a program, which has at least one pass, for the host's vector units and threads.
std::unique_ptr<runtime::executable> make_executable(const planner::program& program,
                                                     const device_limits& device, int max_threads);

}  // namespace tilefft::cpu
