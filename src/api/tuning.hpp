#pragma once

#include "plan/problem.hpp"
#include "runtime/runtime.hpp"

namespace tilefft::detail {

/// What a device's tunings are filed under.
std::string tuning_name(const runtime::device& device);

/// The problem's program, with the recipe that is saved for it on this device. If none that suits
/// is saved and `effort` asks for it, measures one and saves that.
planner::program tuned_program(const planner::problem& task, runtime::device& device,
                               planning effort);

}  // namespace tilefft::detail
