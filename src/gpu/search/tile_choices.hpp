#pragma once

#include <vector>

#include "gpu/schedule/schedule.hpp"
#include "gpu/search/axis_choices.hpp"
#include "gpu/search/tile_work.hpp"

namespace tilefft::gpu {

struct tile_choice {
  tile_plan plan;
  tile_work work;
};

/// The tiles worth weighing for one pass of a launch. Empty if the pass fits no tile.
std::vector<tile_choice> tile_choices(const frame& passes, std::size_t index, scalar_type precision,
                                      const device_limits& limits, axis_choices& axes);

/// What a tile of that pass asks of the device.
tile_work work_of(const frame& passes, std::size_t index, const tile_plan& plan,
                  scalar_type precision);

}  // namespace tilefft::gpu
