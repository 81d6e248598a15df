#pragma once

#include <memory>

#include "gpu/schedule/recipe.hpp"
#include "plan/pass.hpp"
#include "runtime/executable.hpp"

namespace tilefft::gpu {

/// Schedules a program, which has at least one pass, and compiles its kernels.
std::unique_ptr<runtime::executable> make_executable(
    const planner::program& program, const std::shared_ptr<runtime::context>& context);

/// The same by a given recipe. Null if that does not suit the program or the device.
std::unique_ptr<runtime::executable> make_executable(
    const planner::program& program, const std::shared_ptr<runtime::context>& context,
    const recipe& how);

}  // namespace tilefft::gpu
