#pragma once

// Turns a program and a recipe into kernels that a queue can run.

#include <memory>

#include <tilefft/plan.hpp>

#include "gpu/schedule/recipe.hpp"
#include "plan/pass.hpp"
#include "runtime/executable.hpp"

namespace tilefft::gpu {

/// Schedules a program and builds its kernels. Null if the recipe does not suit the program, the
/// device or the limit on workspace. A kernel that cannot be interpreted is always compiled now.
std::unique_ptr<runtime::executable> make_executable(
    const planner::program& program, const std::shared_ptr<runtime::context>& context,
    const recipe& recipe, compilation when = compilation::immediate);

}  // namespace tilefft::gpu
