#pragma once

// From a problem, or from a program, to code that runs on one context.

#include <memory>
#include <optional>

#include "api/program_runner.hpp"
#include "gpu/commit.hpp"
#include "plan/problem.hpp"

namespace tilefft::detail {

/// Where and how to build.
struct commit_target {
  /// Throws if the device lacks the precision, or if `max_threads` is below 1.
  commit_target(std::shared_ptr<runtime::context> context, scalar_type precision,
                std::optional<int> max_threads);

  std::shared_ptr<runtime::context> context;
  int max_threads;
};

/// Lowers one direction of a descriptor, and gives the program to the back end.
program_runner commit(const planner::problem& problem, planning effort, const commit_target& target,
                      compilation when);

/// Gives the back end a program that is already lowered, which reads `input` and writes `output`.
program_runner build(const planner::program& program, const planner::operand& input,
                     const planner::operand& output, const commit_target& target, compilation when,
                     const std::optional<gpu::tunable_problem>& tunable = {});

}  // namespace tilefft::detail
