#pragma once

// The candidate tiles for one pass: their radices, widths, copy stages and level.

#include <vector>

#include "gpu/schedule/schedule.hpp"
#include "gpu/search/axis_choices.hpp"
#include "gpu/search/tile_work.hpp"

namespace tilefft::gpu {

struct tile_choice {
  tile_recipe recipe;
  tile_work work;
};

/// The tiles worth weighing for one pass of a launch. Empty if the pass fits no tile.
std::vector<tile_choice> tile_choices(const pass_sequence& passes, std::size_t index,
                                      scalar_type precision, const device_limits& limits,
                                      axis_choices& axes);

/// The valid tiles in which two radices of one axis have changed places.
std::vector<tile_recipe> reordered(const planner::pass& pass, const tile_recipe& recipe);

/// What a tile of that pass asks of the device.
tile_work work_of(const pass_sequence& passes, std::size_t index, const tile_recipe& recipe,
                  scalar_type precision, const device_limits& limits);

}  // namespace tilefft::gpu
