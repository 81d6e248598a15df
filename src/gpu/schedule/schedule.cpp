// Checks a recipe against a program and a device, and works out its launches.

#include "gpu/schedule/schedule.hpp"

#include <algorithm>

#include "gpu/schedule/recipe_check.hpp"
#include "gpu/schedule/tile.hpp"
#include "gpu/schedule/workspace.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

using math::ceil_div;
using planner::pass;
using planner::program;

/// L2 keeps a whole ring if a piece is at most its size over this.
constexpr std::int64_t kept_piece_divisor = 16;

/// Bounds the search for the number of bands.
constexpr std::int64_t most_bands = 512;
/// At most one group in this many is launched only to fill up a band.
constexpr std::int64_t idle_group_ratio = 16;

/// Chooses the bands of a fused launch, and its lag.
///
/// If pass p has g[p] tiles in a piece, then B bands launch B * sum of ceil(g[p] / B) groups for
/// it, of which only the sum of g[p] have a tile. More bands mix the passes more finely, so B is
/// the largest that keeps the idle groups within their limit.
void choose_bands(launch& fused) {
  std::int64_t& bands = fused.bands_per_piece;
  bands = 1;
  const std::int64_t tiles = fused.band_size();
  bands = std::min(tiles, most_bands);
  while (fused.band_size() * bands > tiles + tiles / idle_group_ratio) --bands;
  // A pass may need any result of its piece, so it runs a full piece behind, plus the margin.
  fused.lag = bands + fused.recipe.lag_kib * 1024 * bands / fused.piece_bytes;
}

}  // namespace

std::int64_t launch::groups_per_band(std::size_t pass) const {
  return ceil_div(groups(pass, recipe.tiles[pass]), bands_per_piece);
}

std::int64_t launch::band_size() const {
  std::int64_t count = 0;
  for (std::size_t p = 0; p < passes.size(); ++p) count += groups_per_band(p);
  return count;
}

std::int64_t launch::counter_bytes() const {
  if (!is_fused()) return 0;
  return (first_piece_counter + pieces() * std::ssize(passes)) * std::int64_t{sizeof(std::int32_t)};
}

std::optional<planner::program> after_cuts(const general_program& general,
                                           std::span<const planner::cut> cuts) {
  planner::program result = separate_filters(general.program);
  std::size_t done = 0;
  for (const planner::cut& cut : cuts) {
    if (!suits(cut, result, done)) return std::nullopt;
    done += planner::apply(cut, result, done, general.variable_length);
  }
  if (done != result.passes.size()) return std::nullopt;
  return result;
}

std::optional<schedule> make_schedule(const program& program, const recipe& recipe,
                                      const device_limits& limits) {
  const general_program general(program, limits);
  const std::optional<planner::program> cut = after_cuts(general, recipe.cuts);
  if (!cut) return std::nullopt;
  schedule schedule{program.precision, program.in_place, program.rank,
                    static_cast<int>(program.passes.front().extents.size()), cut->chirps};
  std::size_t done = 0;
  for (const launch_recipe& choice : recipe.launches) {
    const std::size_t count = choice.tiles.size();
    if (count == 0 || done + count > cut->passes.size()) return std::nullopt;
    launch launch{pass_sequence(*cut, done, count, choice.piece_kib), choice};
    if (!suits(choice, launch, limits, program.precision)) return std::nullopt;
    if (launch.is_fused()) choose_bands(launch);
    launch.discards_ring =
        limits.has_cache_control && launch.piece_bytes > limits.cache_bytes / kept_piece_divisor;
    schedule.launches.push_back(std::move(launch));
    done += count;
  }
  if (done != cut->passes.size()) return std::nullopt;

  // Of the dimensions that chunks can divide, the one with the largest stride is the dynamic one.
  const pass& last = cut->passes.back();
  schedule.batch.assign(last.extents.size(), 1);
  for (const int d : dimensions_by_stride(last.store)) {
    if (!can_chunk(*cut, d) || last.extents[d] == 1) continue;
    schedule.batch[d] = last.extents[d];
    schedule.dynamic_dimension = d;
  }
  if (general.frame_dimension != schedule.dynamic_dimension) {
    schedule.frame_dimension = general.frame_dimension;
    schedule.most_frames = general.most_frames;
  }
  const std::size_t limit =
      std::min(program.max_workspace_bytes.value_or(usual_workspace_bytes), usual_workspace_bytes);
  return with_workspace(std::move(schedule), cut->scratch, limit,
                        program.max_workspace_bytes.has_value());
}

}  // namespace tilefft::gpu
