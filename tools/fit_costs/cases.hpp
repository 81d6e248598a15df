#pragma once

// The cases that the cost model is fitted to, and the two commands that time and fit them.

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "gpu/search/cost.hpp"
#include "plan/problem.hpp"

namespace tilefft::fit {

/// A transform, written as "f32 c2c 64x64 8192": precision, kind, lengths and batch. The kinds are
/// c2c, r2c, c2r, dct2, conv (circular, 1-D), and col, whose batch is fastest in memory. Batch 0
/// fills 256 MiB.
planner::problem problem_of(const std::string& name);
planner::program program_of(const std::string& name);

using weight_list = std::array<double, sizeof(gpu::cost_weights) / sizeof(double)>;

/// Reads cases from standard input, and times `count` varied recipes for each. A line of output is
/// the case, the microseconds and the recipe, with tabs between. A case may bring its own recipe
/// after a tab. Several processes can share a device: the lock file lets only one measure at once.
void measure(const std::string& device, std::size_t count, unsigned seed,
             const std::string& lock_file);

/// Reads such lines, and prints the weights that rank them best, in place of those in
/// `weights_file`.
void fit(const std::string& weights_file, int sweeps);

}  // namespace tilefft::fit
