// Chooses the extents of a piece, and counts pieces and tiles.

#include "gpu/schedule/pass_sequence.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "gpu/schedule/tile.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

using math::ceil_div;

/// A piece spans at least this many bytes of a dimension, so that its accesses fill cache lines.
constexpr std::int64_t least_run_bytes = 256;
/// L2 keeps a table of up to its size over this, beside the data that passes through.
constexpr std::int64_t long_table_divisor = 12;
/// A recipe from a file may ask for any size. This bound keeps the arithmetic from overflowing.
constexpr std::int64_t most_piece_kib = 1 << 20;

}  // namespace

bool can_chunk(const planner::program& program, int d) {
  return d >= program.rank && can_slice(program, program.passes, d) &&
         !moves(program.passes.front().load, d) && !moves(program.passes.back().store, d);
}

bool reads_long_table(const planner::pass& pass, scalar_type precision,
                      const device_limits& limits) {
  std::int64_t entries = 0;
  for (const planner::side* side : {&pass.load, &pass.store}) {
    for (const planner::map& map : side->maps) {
      if (map.kind == planner::map_kind::chirp) entries += most_n(map);
    }
  }
  if (pass.filter && pass.filter->role == planner::array_role::table) {
    entries = 1;
    for (std::size_t d = 0; d < pass.extents.size(); ++d) {
      if (effective_stride(*pass.filter, static_cast<int>(d)) != 0) entries *= pass.extents[d];
    }
  }
  return entries * point_bytes(precision) > limits.cache_bytes / long_table_divisor;
}

pass_sequence::pass_sequence(const planner::program& program, std::size_t first, std::size_t count,
                             std::int64_t piece_kib) {
  const std::span<const planner::pass> given(&program.passes[first], count);
  const int dimensions = static_cast<int>(given.front().extents.size());
  // Pieces and chunks address their dimensions by number, so those must not be merged.
  std::vector<int> unmerged;
  if (count > 1) piece.resize(dimensions);
  for (int d = 0; d < dimensions; ++d) {
    if (count > 1 && can_slice(program, given, d)) piece[d] = 1;
    if ((count > 1 && piece[d] > 0) || can_chunk(program, d)) unmerged.push_back(d);
  }
  for (const planner::pass& pass : given) passes.push_back(merge_batch_dimensions(pass, unmerged));
  if (count == 1) return;

  // The most bytes that one pass hands to the next, with the piece as it stands.
  const auto handed_over = [&] {
    double most = 0;
    for (std::size_t p = 0; p + 1 < count; ++p) {
      const shape extents = extents_in_piece(p);
      const double points = std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
      most = std::max(most, points / (passes[p].real ? 2 : 1));
    }
    return static_cast<std::int64_t>(most) * point_bytes(program.precision);
  };
  // The piece grows by a power of two along each dimension, from the smallest stride up.
  for (const int d : dimensions_by_stride(passes.front().store)) {
    if (piece[d] == 0) continue;
    std::int64_t extent = 1;
    for (const planner::pass& pass : passes) {
      for (const planner::side* side : {&pass.load, &pass.store}) {
        const auto stride_bytes =
            effective_stride(*side, d) * static_cast<std::int64_t>(size_of(side->element));
        if (stride_bytes > 0) extent = std::max(extent, least_run_bytes / stride_bytes);
      }
    }
    const auto wanted =
        static_cast<std::uint64_t>(std::min(piece_kib, most_piece_kib) * 1024 / handed_over());
    extent = std::max(extent, static_cast<std::int64_t>(std::bit_floor(wanted)));
    const std::int64_t full_extent = passes.front().extents[d];
    // A dimension of at most 1.5 pieces is taken in one, which avoids a nearly empty second piece.
    piece[d] = 2 * full_extent <= 3 * extent ? full_extent : extent;
  }
  piece_bytes = handed_over();
}

shape pass_sequence::extents_in_piece(std::size_t pass) const {
  shape extents = passes[pass].extents;
  for (int d = 0; d < std::ssize(extents); ++d) {
    if (divides(d)) extents[d] = piece[d];
  }
  return extents;
}

std::int64_t pass_sequence::groups(std::size_t pass, const tile_recipe& recipe) const {
  const shape extents = extents_in_piece(pass);
  std::int64_t count = recipe.groups;
  for (int d = 0; d < std::ssize(extents); ++d) {
    if (!is_transformed(passes[pass], d)) count *= ceil_div(extents[d], recipe.width(d));
  }
  return count;
}

std::int64_t pass_sequence::pieces() const {
  std::int64_t count = 1;
  for (int d = 0; d < std::ssize(piece); ++d) {
    if (divides(d)) count *= ceil_div(passes.front().extents[d], piece[d]);
  }
  return count;
}

}  // namespace tilefft::gpu
