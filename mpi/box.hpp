#pragma once

// Between the public boxes and the planner's regions. `axes` is 2 or 3.

#include <string>

#include <tilefft/mpi/box.hpp>

#include "region.hpp"

namespace tilefft::mpi {

/// A region, and the order of the packed array that holds it.
struct holding {
  region where;
  dimension_order order = row_major;
};

/// The whole of a batch of grids. Throws invalid_configuration.
region checked_grid(const std::vector<std::size_t>& lengths, std::size_t batch = 1);
/// Throws invalid_configuration, which names `field`, unless the box lies in the grid.
holding checked_holding(const box& given, const region& grid, int axes, const std::string& field);

box to_box(const holding& own, int axes);
/// The entries for the axes.
std::vector<std::size_t> along_axes(const shape& values, int axes);

}  // namespace tilefft::mpi
