// Describes the accesses as nested loops over memory, and finds their first contiguous run.

#include "gpu/search/traffic.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace tilefft::gpu {
namespace {

/// One loop over memory. The stride counts elements.
struct loop {
  std::int64_t extent, stride;
};

/// From the innermost loop out.
using loop_nest = small_vector<loop, 8>;

/// The length and the alignment of the contiguous runs, in bytes. A run starts with `first`
/// elements, and takes in each loop of `inner` that continues it. Every other loop, and every one
/// of `outer`, only moves the run, so its stride limits the alignment.
std::pair<double, double> runs_of(const loop_nest& inner, const loop_nest& outer,
                                  std::int64_t first, std::int64_t element_bytes,
                                  const device_limits& limits) {
  std::int64_t run = first, alignment = limits.cache_line_bytes;
  bool contiguous = true;
  for (const loop_nest* loops : {&inner, &outer}) {
    for (const auto& [extent, stride] : *loops) {
      if (extent == 1) continue;
      contiguous = contiguous && loops == &inner && stride == run;
      if (contiguous) {
        run *= extent;
      } else {
        alignment = std::gcd(alignment, stride * element_bytes);
      }
    }
  }
  return {static_cast<double>(run * element_bytes), static_cast<double>(alignment)};
}

}  // namespace

traffic traffic_of(const planner::pass& pass, const tile_recipe& recipe, const tile& tile,
                   bool is_load, double elements_per_point, const device_limits& limits) {
  const planner::side& side = is_load ? pass.load : pass.store;
  const stage& stage = is_load ? tile.stages.front() : tile.stages.back();
  const int real_axis = pass.real ? pass.axes.front() : -1;
  const bool has_samples = pass.real && !pass.has_bins(is_load);
  const bool real_axis_is_contiguous = pass.real && effective_stride(side, real_axis) == 1;
  const auto element_bytes =
      static_cast<std::int64_t>(size_of(side.element)) / (side.split ? 2 : 1);

  // The tile as a whole. Two positions of an outer loop are enough to show its alignment.
  loop_nest in_tile, outer;
  double elements = elements_per_point;
  for (const int d : dimensions_by_stride(side)) {
    const std::int64_t extent = d != real_axis ? tile.extents[d]
                                : has_samples  ? pass.extents[d]
                                               : tile.extents[d] + 1;
    const std::int64_t stride = effective_stride(side, d);
    in_tile.push_back({is_load || d == real_axis ? extent : tile.stored[d], stride});
    if (!is_transformed(pass, d) && pass.extents[d] > extent) outer.push_back({2, stride * extent});
    elements *= static_cast<double>(extent);
  }
  traffic result{elements * static_cast<double>(size_of(side.element)) / tile.groups};
  std::tie(result.tile_run, result.tile_alignment) =
      runs_of(in_tile, outer, 1, element_bytes, limits);

  // One access of all the threads. A thread moves two samples at once where they are neighbours.
  const std::int64_t per_thread = has_samples && real_axis_is_contiguous ? 2 : 1;
  loop_nest over_threads;
  if (stage.is_copy()) {
    over_threads = in_tile;
    // Pairs of bins make two runs of half the length, and the mirrored one is not aligned.
    if (real_axis_is_contiguous && !has_samples && !(is_load ? recipe.copy_in : recipe.copy_out)) {
      over_threads.front().extent = (over_threads.front().extent + 1) / 2;
      outer.push_back({2, 1});
    }
  } else {
    const auto loop_over = [&](int d) {
      const digit& digit = tile.digits[d];
      const std::int64_t weight = is_load || tile.convolves ? digit.in_weight : digit.out_weight;
      const std::int64_t per_point = has_samples && digit.dimension == real_axis ? 2 : 1;
      return loop{tile.share(d, stage.divided_digit),
                  effective_stride(side, digit.dimension) * weight * per_point};
    };
    if (stage.divided_digit >= 0) {  // The next group's share starts where this one's ends.
      const auto [share, stride] = loop_over(stage.divided_digit);
      outer.push_back({2, share * stride});
    }
    for (const int d : stage.thread_digits) over_threads.push_back(loop_over(d));
    outer.push_back(loop_over(stage.radix_digit));
    if (real_axis_is_contiguous && !has_samples) {  // The same two runs as in a copy.
      loop* last = over_threads.begin();
      for (std::size_t i = 0; i < over_threads.size(); ++i) {
        if (tile.digits[stage.thread_digits[i]].dimension == real_axis) last = &over_threads[i];
      }
      last->extent = (last->extent + 1) / 2;
      outer.push_back({2, 1});
    }
  }
  std::tie(result.warp_run, result.warp_alignment) =
      runs_of(over_threads, outer, stage.is_copy() ? 1 : per_thread, element_bytes, limits);

  // A longer run is divided among warps, which may then start anywhere that its length allows.
  const auto warp_bytes =
      static_cast<double>(limits.coalesced_threads * per_thread * element_bytes);
  if (result.warp_run > warp_bytes) {
    result.warp_alignment =
        static_cast<double>(std::gcd(static_cast<std::int64_t>(result.warp_alignment),
                                     static_cast<std::int64_t>(result.warp_run)));
    result.warp_run = warp_bytes;
  }
  return result;
}

}  // namespace tilefft::gpu
