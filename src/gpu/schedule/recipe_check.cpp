// The conditions that a recipe must meet before any kernel is written for it.

#include "gpu/schedule/recipe_check.hpp"

#include <algorithm>

#include "gpu/schedule/shared_layout.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

using planner::pass;
using planner::program;

// No useful recipe comes near these bounds. They keep a damaged one from overflowing the
// arithmetic, or from asking for a huge kernel or table.
constexpr std::int64_t most_tile_points = 1 << 18;
constexpr std::size_t most_radices = 16;
constexpr std::int64_t most_padding_factor = 8;
constexpr std::int64_t most_lag_kib = 1 << 20;

/// The product of some numbers, or 0 if one is 0 or it passes the limit.
std::int64_t bounded_product(const auto& numbers, std::int64_t limit) {
  std::int64_t product = 1;
  for (const std::int64_t n : numbers) product = n > 0 && product <= limit / n ? product * n : 0;
  return product;
}

/// Whether a method computes a transform of length n with radices that multiply to `points`.
bool computes(fft_method method, std::int64_t points, std::int64_t n) {
  switch (method) {
    case fft_method::direct: return points == n;
    case fft_method::rader: return points == n - 1 && math::is_prime(n);
    case fft_method::bluestein: return points >= 2 * n - 2 && n > 1;
  }
  return false;
}

bool suits(const tile_recipe& recipe, const pass& pass, scalar_type precision,
           const device_limits& limits, int resident) {
  if (recipe.axes.size() != pass.axes.size() || recipe.widths.size() > pass.extents.size())
    return false;
  shape extents = recipe.widths;
  for (std::size_t a = 0; a < recipe.axes.size(); ++a) {
    const auto& [method, radices] = recipe.axes[a];
    const std::int64_t n = axis_points(pass, pass.axes[a]);
    const std::int64_t points = bounded_product(radices, most_tile_points);
    // A tile has room for one convolution, and Rader's and Bluestein's run along one axis.
    const bool is_only_transform = recipe.axes.size() == 1 && !pass.filter;
    if (!computes(method, points, n) || radices.empty() ||
        std::ranges::max(radices) > largest_radix || std::ranges::min(radices) < (n > 1 ? 2 : 1) ||
        radices.size() > most_radices || (method != fft_method::direct && !is_only_transform) ||
        (recipe.in_registers() && !can_live_in_registers(pass, method)) ||
        recipe.width(pass.axes[a]) != 1) {
      return false;
    }
    extents.push_back(points);
  }
  const bool is_cluster = recipe.level == tile_level::cluster;
  if (bounded_product(extents, most_tile_points) == 0 ||
      (is_cluster ? recipe.groups < 2 : recipe.groups != 1)) {
    return false;
  }
  const tile tile(pass, recipe);
  return unpadded_shared_points(tile) <=
             shared_points_available(tile, shared_bytes_per_point(recipe, precision), limits,
                                     resident) &&
         is_well_formed(pass, recipe, tile);
}

}  // namespace

bool suits(const planner::cut& cut, const program& program, std::size_t first) {
  if (cut.passes < 1 || first >= program.passes.size()) return false;
  if (cut.passes > 1) return can_merge(program, first, cut.passes);
  const pass& pass = program.passes[first];
  const std::int64_t n = pass.extents[pass.axes.front()];
  if (cut.factors.empty()) return cut.padded == 0;
  return cut.factors.size() > 1 && std::ranges::min(cut.factors) > 1 &&
         bounded_product(cut.factors, planner::max_elements) == (cut.padded > 0 ? cut.padded : n) &&
         (cut.padded == 0 ||
          (!pass.filter && cut.padded >= 2 * n - 2 && cut.padded <= most_padding_factor * n));
}

bool suits(const launch_recipe& recipe, const pass_sequence& passes, const device_limits& limits,
           scalar_type precision) {
  if (recipe.threads < 1 || recipe.threads > limits.max_group_threads || recipe.resident < 1 ||
      recipe.resident > limits.unit_threads / recipe.threads ||
      (recipe.prefetch && !limits.has_prefetch) ||
      (passes.is_fused() && (!limits.groups_can_wait || recipe.lag_kib > most_lag_kib))) {
    return false;
  }
  return std::ranges::equal(
      recipe.tiles, passes.passes, [&](const tile_recipe& tile, const pass& pass) {
        return (tile.level == tile_level::shared_memory || !passes.is_fused()) &&
               tile.groups <= limits.max_cluster_groups &&
               suits(tile, pass, precision, limits, recipe.resident);
      });
}

}  // namespace tilefft::gpu
