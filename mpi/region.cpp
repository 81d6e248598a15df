#include "region.hpp"

#include <algorithm>
#include <utility>

namespace tilefft::mpi {

region intersection(const region& a, const region& b) {
  region both;
  for (int d = 0; d < dimensions; ++d) {
    both.start[d] = std::max(a.start[d], b.start[d]);
    const std::int64_t end = std::min(a.start[d] + a.extents[d], b.start[d] + b.extents[d]);
    if (end <= both.start[d]) return {};
    both.extents[d] = end - both.start[d];
  }
  return both;
}

region part_of(region all, int dimension, std::int64_t index, std::int64_t parts) {
  const std::int64_t size = all.extents[dimension] / parts;
  const std::int64_t longer = all.extents[dimension] % parts;
  all.start[dimension] += index * size + std::min(index, longer);
  all.extents[dimension] = size + (index < longer ? 1 : 0);
  return all.empty() ? region{} : all;
}

region pencil_of(const region& grid, int whole_dimension, int rank, int ranks) {
  const int first = whole_dimension == 1 ? 2 : 1, second = whole_dimension == 3 ? 2 : 3;
  const auto part = [&](int index, int columns) {
    const region row = part_of(grid, first, index / columns, ranks / columns);
    return part_of(row, second, index % columns, columns);
  };
  // The smallest pencils; of those, the squarest arrangement, in which a rank has the fewest peers.
  const auto cost = [&](int columns) {
    return std::pair(part(0, columns).count(), std::max(columns, ranks / columns));
  };
  int best = 1;
  for (int factor = 1; factor <= ranks / factor; ++factor) {
    if (ranks % factor != 0) continue;
    for (const int columns : {factor, ranks / factor}) {
      if (cost(columns) < cost(best)) best = columns;
    }
  }
  return part(rank, best);
}

shape packed_strides(const shape& extents, const dimension_order& order) {
  shape strides{};
  std::int64_t stride = 1;
  for (int i = last_dimension; i >= 0; --i) {
    strides[order[i]] = stride;
    stride *= extents[order[i]];
  }
  return strides;
}

// The regions cover the grid, so if all of them start at 0 then all of them reach the end.
dimension_set layout::whole_dimensions() const {
  dimension_set cut;
  for (const region& each : regions) {
    for (int d = 0; d < dimensions; ++d) {
      if (each.start[d] > 0) cut.set(d);
    }
  }
  return ~cut;
}

int layout::largest_rank() const {
  const auto smaller = [](const region& a, const region& b) { return a.count() < b.count(); };
  return static_cast<int>(std::max_element(regions.begin(), regions.end(), smaller) -
                          regions.begin());
}

std::vector<int> layout::ranks_meeting(const region& part) const {
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(regions); ++rank) {
    if (!intersection(regions[rank], part).empty()) ranks.push_back(rank);
  }
  return ranks;
}

layout layout::with_rows(std::int64_t length, bool real) const {
  layout result{regions, real};
  for (region& each : result.regions) {
    if (!each.empty()) each.extents[last_dimension] = length;
  }
  return result;
}

}  // namespace tilefft::mpi
