// Combines the recipes of a pass's axes with widths for its other dimensions, and adds copy stages
// where they would coalesce the accesses.

#include "gpu/search/tile_choices.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "gpu/schedule/occupancy.hpp"
#include "gpu/schedule/shared_layout.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

using planner::pass;

/// Every combination of the likeliest recipes, with one for each axis of the pass.
std::vector<std::vector<axis_recipe>> axis_combinations(const pass& pass, axis_choices& axes) {
  const auto& by_axes = axes.breadth().recipes_per_axis;
  const std::size_t most = by_axes[std::min(pass.axes.size(), by_axes.size()) - 1];
  const bool must_be_direct = pass.axes.size() > 1 || pass.filter;
  std::vector<std::vector<axis_recipe>> combinations{{}};
  for (const int axis : pass.axes) {
    std::vector<std::vector<axis_recipe>> longer;
    std::size_t taken = 0;
    for (const axis_recipe& recipe : axes.of(axis_points(pass, axis))) {
      if ((must_be_direct && recipe.method != fft_method::direct) || ++taken > most) continue;
      for (std::vector<axis_recipe> combination : combinations) {
        combination.push_back(recipe);
        longer.push_back(std::move(combination));
      }
    }
    combinations = std::move(longer);
  }
  return combinations;
}

/// The widths of a tile of at most `lines` lines. The dimensions with the smallest strides get
/// theirs first. `evenly` narrows each to the least that needs no more tiles.
shape widths_for(const pass& pass, const shape& extents, std::int64_t lines, bool evenly) {
  ordering order = dimensions_by_stride(pass.load);
  erase_if(order, [&](int d) { return extents[d] == 1 || is_transformed(pass, d); });
  const auto least_stride = [&](int d) {
    return std::min(stride_rank(pass.load, d), stride_rank(pass.store, d));
  };
  std::ranges::stable_sort(order, {}, least_stride);
  shape widths(extents.size(), 1);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const int d = order[i];
    std::int64_t width = std::min(extents[d], lines);
    // In a transpose, the load and the store are contiguous along different dimensions. Each of the
    // two gets about the square root of the lines.
    if (i == 0 && order.size() > 1 && least_stride(order[1]) == 1) {
      width = std::min(width, std::int64_t{1} << std::bit_width<std::uint64_t>(lines) / 2);
    }
    if (evenly && extents[d] < heuristics::most_evened_tiles * width) {
      width = math::ceil_div(extents[d], math::ceil_div(extents[d], width));
    }
    widths[d] = width;
    lines = std::max<std::int64_t>(1, lines / width);
  }
  while (!widths.empty() && widths.back() == 1) widths.pop_back();
  return widths;
}

/// The widths to try, for lines of `line_points`. A tile has at least `least_points`, unless one of
/// twice its size would not fit shared memory. It has at most `most_points`, unless it is one line.
std::set<shape> width_choices(const pass& pass, const shape& extents, std::int64_t line_points,
                              std::int64_t least_points, std::int64_t most_points,
                              const axis_choices& axes) {
  std::set<shape> choices;
  const std::int64_t enough =
      std::max(heuristics::ample_tile_points / line_points, heuristics::ample_tile_lines);
  for (std::int64_t power = 1; power <= enough; power *= 2) {
    for (const std::int64_t quarters : heuristics::line_quarters) {
      const std::int64_t lines = power * quarters / 4, points = lines * line_points;
      const bool is_too_small = points < least_points && 2 * points <= axes.most_shared_points();
      if (is_too_small || (lines > 1 && points > most_points)) continue;
      choices.insert(widths_for(pass, extents, lines, false));
      choices.insert(widths_for(pass, extents, lines, true));
    }
  }
  return choices;
}

/// Whether to try a side with its copy flag set, and whether to try it without.
struct copy_options {
  bool with, without;

  [[nodiscard]] bool allows(bool copies) const { return copies ? with : without; }
};

/// `plain` is the side's traffic without the flag. A copy is worth trying if a warp's accesses are
/// shorter than a cache line, and the copy could at least double them. If they are shorter than a
/// sector, the other side does not copy alone.
copy_options copy_options_for(const traffic& plain, bool is_half_spectrum, fft_method method,
                              const device_limits& limits) {
  // Rader always copies. So does a half spectrum, but there the flag joins the two runs of bins k
  // and n / 2 - k, which pays for runs of up to two cache lines.
  const auto coalesced = static_cast<double>(limits.cache_line_bytes * (is_half_spectrum ? 2 : 1));
  const bool gains = plain.warp_run < coalesced && 2 * plain.warp_run <= plain.tile_run &&
                     (is_half_spectrum || method != fft_method::rader);
  return {gains, !gains || plain.warp_run >= static_cast<double>(limits.sector_bytes)};
}

/// Whether a stage or a store map multiplies the legs of a large enough butterfly by twiddles.
bool can_chain(const pass& pass, const tile& tile) {
  return std::ranges::any_of(tile.digits, [&](const digit& digit) {
    return digit.extent >= heuristics::least_chained_radix &&
           is_transformed(pass, digit.dimension) &&
           (digit.in_weight > 1 || !pass.store.maps.empty());
  });
}

/// The same tile, paired. An item then has two butterflies, so those get the smallest radix.
tile_recipe paired(const pass& pass, tile_recipe recipe) {
  recipe.paired = true;
  for (std::size_t a = recipe.axes.size() > 1 ? 1 : 0; a < recipe.axes.size(); ++a) {
    std::vector<int>& radices = recipe.axes[a].radices;
    const auto smallest = std::ranges::min_element(radices);
    std::rotate(smallest, smallest + 1, radices.end());
    if (pass.has_bins(true)) std::ranges::reverse(radices);
  }
  return recipe;
}

/// The ways to spread a tile of `bytes` among a cluster.
std::vector<tile_recipe> in_clusters(tile_recipe recipe, std::int64_t bytes,
                                     const device_limits& limits) {
  using namespace heuristics;
  std::vector<tile_recipe> ways;
  if (bytes <= shared_bytes_available(limits, ample_resident)) return ways;
  int stages = 0;
  for (const axis_recipe& along : recipe.axes) stages += static_cast<int>(along.radices.size());
  recipe.level = tile_level::cluster;
  for (recipe.groups = 2; recipe.groups <= limits.max_cluster_groups; ++recipe.groups) {
    const std::int64_t share = bytes / recipe.groups;
    if (bytes % recipe.groups != 0 ||
        share > shared_bytes_available(limits, least_resident_in_cluster) ||
        share < shared_bytes_available(limits, most_resident_in_cluster)) {
      continue;
    }
    // Only a long line needs a crossing in the middle, to coalesce both its loads and its stores.
    for (recipe.spread = 0; recipe.spread < stages; ++recipe.spread) {
      const bool may_cross =
          recipe.widths.empty() && recipe.axes.size() == 1 && recipe.spread + 2 < stages;
      if (recipe.spread == 0 || recipe.spread == stages - 1 || may_cross) ways.push_back(recipe);
    }
    // The largest radix comes first in a list, but is the likeliest to be spread well.
    tile_recipe reversed = ways.back();
    for (axis_recipe& along : reversed.axes) std::swap(along.radices.front(), along.radices.back());
    if (reversed != ways.back()) ways.push_back(std::move(reversed));
  }
  return ways;
}

double tile_count(const pass_sequence& passes, std::size_t index, const tile_recipe& recipe) {
  return static_cast<double>(passes.groups(index, recipe)) * static_cast<double>(passes.pieces());
}

}  // namespace

tile_work work_of(const pass_sequence& passes, std::size_t index, const tile_recipe& recipe,
                  scalar_type precision, const device_limits& limits) {
  const pass& pass = passes.passes[index];
  return {pass, recipe, tile(pass, recipe), precision, limits, tile_count(passes, index, recipe)};
}

std::vector<tile_recipe> reordered(const pass& pass, const tile_recipe& recipe) {
  std::vector<tile_recipe> others;
  for (std::size_t a = 0; a < recipe.axes.size(); ++a) {
    const std::vector<int>& radices = recipe.axes[a].radices;
    for (std::size_t i = 0; i < radices.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        if (radices[i] == radices[j]) continue;
        tile_recipe other = recipe;
        std::swap(other.axes[a].radices[i], other.axes[a].radices[j]);
        if (is_well_formed(pass, other, tile(pass, other))) others.push_back(std::move(other));
      }
    }
  }
  return others;
}

std::vector<tile_choice> tile_choices(const pass_sequence& passes, std::size_t index,
                                      scalar_type precision, const device_limits& limits,
                                      axis_choices& axes) {
  const pass& pass = passes.passes[index];
  const shape extents = passes.extents_in_piece(index);
  const double all_points =
      std::accumulate(pass.extents.begin(), pass.extents.end(), 1.0, std::multiplies<>());
  const auto least_points = static_cast<std::int64_t>(
      std::clamp(all_points / (heuristics::ample_tiles_per_sm * limits.compute_units), 1.0,
                 heuristics::small_tile_points));
  const std::int64_t largest_tile =
      passes.is_fused() ? axes.most_register_points() : axes.most_points();
  auto most_points = static_cast<double>(largest_tile);
  if (axes.breadth().for_small_data) {
    most_points = std::min(
        most_points, std::max(heuristics::least_wide_points,
                              all_points * heuristics::sms_per_wide_tile / limits.compute_units));
  }

  std::vector<tile_choice> choices;
  // Adds a tile at the level where it fits, with and without chained twiddles.
  const auto add = [&](tile_recipe recipe) {
    const tile tile(pass, recipe);
    if (!is_well_formed(pass, recipe, tile)) return;
    if (unpadded_shared_points(tile) > axes.most_shared_points()) {
      if (passes.is_fused() || tile.points() > axes.most_register_points() ||
          !can_live_in_registers(pass, tile.method))
        return;
      // The many barriers of quarters repay only a whole pass that they spare.
      const bool fits_halves = tile.points() <= 2 * axes.most_shared_points();
      if (!fits_halves && !recipe.widths.empty()) return;
      recipe.level = fits_halves ? tile_level::registers : tile_level::registers_in_quarters;
    }
    const double tiles = tile_count(passes, index, recipe);
    // Small data waits for each load, so there chaining nearly always wins.
    recipe.chained = axes.breadth().for_small_data && can_chain(pass, tile);
    choices.push_back({recipe, {pass, recipe, tile, precision, limits, tiles}});
    if (recipe.chained || !can_chain(pass, tile)) return;
    recipe.chained = true;
    tile_work chained = choices.back().work;
    chained.count_stages(pass, recipe, tile, precision);
    choices.push_back({std::move(recipe), std::move(chained)});
  };
  // The tile with no copy is always a candidate, and its traffic says which copies to try.
  const auto add_with_copies = [&](tile_recipe recipe) {
    const std::size_t plain = choices.size();
    add(recipe);
    if (choices.size() == plain) return;
    const fft_method method = recipe.axes.front().method;
    const copy_options load =
        copy_options_for(choices[plain].work.load, pass.has_bins(true), method, limits);
    const copy_options store =
        copy_options_for(choices[plain].work.store, pass.has_bins(false), method, limits);
    for (const auto& [in, out] : {std::pair{true, false}, {false, true}, {true, true}}) {
      std::tie(recipe.copy_in, recipe.copy_out) = std::pair(in, out);
      if (load.allows(in) && store.allows(out)) add(recipe);
    }
  };
  const bool is_contiguous = std::ranges::any_of(pass.axes, [&](int axis) {
    return effective_stride(pass.load, axis) == 1 && effective_stride(pass.store, axis) == 1;
  });
  for (const std::vector<axis_recipe>& combination : axis_combinations(pass, axes)) {
    double line_points = 1;
    for (const axis_recipe& along : combination) line_points *= static_cast<double>(along.points());
    if (line_points > static_cast<double>(largest_tile)) continue;
    for (const shape& widths :
         width_choices(pass, extents, static_cast<std::int64_t>(line_points), least_points,
                       static_cast<std::int64_t>(most_points), axes)) {
      // More contiguous lines in a tile gain nothing that could pay for a cluster.
      const bool tries_clusters =
          largest_tile > axes.most_register_points() && !(is_contiguous && !widths.empty());
      const auto bytes =
          static_cast<std::int64_t>(line_points) * volume(widths) * point_bytes(precision);
      const auto add_at_each_level = [&](const tile_recipe& recipe) {
        add_with_copies(recipe);
        if (!tries_clusters) return;
        for (tile_recipe& way : in_clusters(recipe, bytes, limits)) add_with_copies(std::move(way));
      };
      add_at_each_level({combination, widths});
      if (pass.real && !axes.breadth().for_small_data)
        add_at_each_level(paired(pass, {combination, widths}));
    }
  }
  std::erase_if(choices, [&](const tile_choice& choice) {
    return choice.work.shared_bytes > shared_bytes_available(limits, 1);
  });
  return choices;
}

}  // namespace tilefft::gpu
