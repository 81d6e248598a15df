#pragma once

#include <cstddef>
#include <vector>

#include "gpu/schedule/recipe.hpp"
#include "gpu/search/cost.hpp"

namespace tilefft::gpu {

struct ranked_recipe {
  double microseconds;  ///< By the cost model.
  recipe how;
};

/// The `count` best recipes for a program, the best first. A pure function of its arguments.
std::vector<ranked_recipe> rank_recipes(const planner::program& whole, const device_limits& limits,
                                        std::size_t count = 1, const cost_weights& weights = {});

}  // namespace tilefft::gpu
