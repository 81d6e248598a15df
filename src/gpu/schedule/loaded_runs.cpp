#include "gpu/schedule/loaded_runs.hpp"

#include <algorithm>
#include <utility>

namespace tilefft::gpu {

shape loaded_extents(const planner::pass& pass, const tile& tile) {
  shape extents = tile.extents;
  std::int64_t& first = extents[pass.axes.front()];
  if (pass.real) first = pass.has_bins(true) ? first + 1 : 2 * first;
  return extents;
}

loaded_runs::loaded_runs(const planner::pass& pass, const tile& tile)
    : starts(loaded_extents(pass, tile)) {
  const planner::side& side = pass.load;
  ordering order = dimensions_by_stride(side);
  fastest = order.front();
  erase_if(order, [&](int d) { return starts[d] == 1; });
  if (!order.empty()) fastest = order.front();
  const bool is_plain =
      side.part_dimension < 0 && std::ranges::all_of(side.maps, planner::is_pointwise);
  for (const int d : order) {
    if (!is_plain || cut_short_by >= 0 || side.strides[d] != length) break;
    length *= std::exchange(starts[d], 1);
    if (!is_transformed(pass, d)) cut_short_by = d;
  }
  bytes_for_group_ = length * static_cast<std::int64_t>(size_of(side.element)) / tile.groups;
}

bool loaded_runs::suit_bulk_prefetch(const device_limits& limits) const {
  // A warp issues such instructions one lane at a time.
  constexpr std::int64_t least_lines = 16;
  return limits.has_cache_control && bytes_for_group_ >= least_lines * limits.cache_line_bytes;
}

}  // namespace tilefft::gpu
