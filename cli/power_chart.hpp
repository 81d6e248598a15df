#pragma once

#include <cstddef>
#include <vector>

#include "cli/canvas.hpp"

namespace tilefft::cli {

/// Power against time and frequency. Frame 0 is centred on time 0, and bin 0 on frequency 0.
struct power_grid {
  std::vector<float> values;  ///< Frame after frame.
  std::size_t bins = 0;
  double frames_per_second = 0;
  double bins_per_hertz = 0;
};

/// What a chart shows.
struct chart_limits {
  double seconds;
  double hertz;
  double decibels;  ///< How far below the loudest point the colours reach.
};

/// The pixels across a chart's time axis.
inline constexpr int chart_columns = 1000;

/// Draws the grid in decibels, with labelled axes and a scale of colours.
canvas draw_chart(const power_grid& grid, const chart_limits& limits);

}  // namespace tilefft::cli
