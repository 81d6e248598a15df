#pragma once

// The search for a program's best recipes. Its levels, from the top:
//
//   search.cpp      which cuts to combine, and which passes to fuse
//   cut_choices     the merges and splits of a pass
//   launch_choices  the threads and the occupancy of a launch, weighed by the cost model
//   tile_choices    the widths and the copy stages of a tile
//   axis_choices    the method and the radices of an axis

#include <cstddef>
#include <optional>
#include <vector>

#include "gpu/schedule/recipe.hpp"
#include "gpu/search/cost.hpp"

namespace tilefft::gpu {

struct ranked_recipe {
  double microseconds;  ///< By the cost model.
  gpu::recipe recipe;
};

/// The `count` best recipes for a program, the best first. A pure function of its arguments.
std::vector<ranked_recipe> rank_recipes(const planner::program& program,
                                        const device_limits& limits, std::size_t count = 1,
                                        const cost_weights& weights = {});

/// The model's choice: the best recipe for the typical program of this one's size class.
std::optional<recipe> modelled_recipe(const planner::program& program, const device_limits& limits);

}  // namespace tilefft::gpu
