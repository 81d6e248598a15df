#include "gpu/codegen/cache_hints.hpp"

#include <algorithm>

#include "gpu/codegen/sweep.hpp"
#include "gpu/schedule/loaded_runs.hpp"
#include "ir/index.hpp"
#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

using ir::value;

/// The elements of each run that lie within the data.
value valid_length(const tile_context& context, const loaded_runs& runs) {
  const int d = runs.cut_short_by;
  return d < 0 ? context.scope.code.integer(runs.length)
               : context.origin.valid[d] * (runs.length / context.tile.extents[d]);
}

/// Calls hint(position, guard) for each position within some extents.
void for_each_position(const tile_context& context, shape extents, const auto& hint) {
  const stage any_copy{stage_kind::copy_in};
  const auto visit = [&](const sweep::position& at, value guard) {
    hint(at, guard);
    return sweep::values{};
  };
  sweep{context, any_copy, context.pass.load, std::move(extents)}.run(
      1, visit, [](const sweep::position& /*at*/, const sweep::values& /*x*/) {});
}

/// Calls hint(start, part) for so many parts of each run. The start is guarded against overhang.
void for_each_part(const tile_context& context, const loaded_runs& runs, std::int64_t parts,
                   const auto& hint) {
  shape extents = runs.starts;
  extents[runs.fastest] = parts;
  for_each_position(context, extents, [&](sweep::position at, value guard) {
    const value part = std::exchange(at[runs.fastest], context.scope.code.integer(0));
    hint(guarded(context, at, guard), part);
  });
}

guarded_position advanced(const guarded_position& at, int dimension, value distance) {
  return at.moved(dimension, at.position[dimension] + distance);
}

std::int64_t elements_in(std::int64_t bytes, const planner::side& side) {
  return bytes / static_cast<std::int64_t>(size_of(side.element));
}

/// It goes through the maps, and so serves any side.
void prefetch_each_sector(const tile_context& context, int fastest) {
  const planner::side& side = context.pass.load;
  const std::int64_t skip = std::max<std::int64_t>(
      1, elements_in(context.limits.sector_bytes, side) / stride_rank(side, fastest));
  shape extents = loaded_extents(context.pass, context.tile);
  extents[fastest] = math::ceil_div(extents[fastest], skip);
  for_each_position(context, extents, [&](sweep::position at, value guard) {
    at[fastest] = at[fastest] * skip;
    static_cast<void>(context.load.prefetching().read(guarded(context, at, guard)));
  });
}

}  // namespace

void write_prefetch(const tile_context& context) {
  const loaded_runs runs(context.pass, context.tile);
  if (!runs.suit_bulk_prefetch(context.limits)) return prefetch_each_sector(context, runs.fastest);
  const int groups = context.tile.groups;
  const value length = valid_length(context, runs) / groups;
  for_each_part(context, runs, groups, [&](const guarded_position& start, value part) {
    context.load.prefetch_run(advanced(start, runs.fastest, part * length), length);
  });
}

void write_discard(const tile_context& context) {
  const loaded_runs runs(context.pass, context.tile);
  const std::int64_t line = elements_in(context.limits.cache_line_bytes, context.pass.load);
  for_each_part(context, runs, runs.length / line, [&](const guarded_position& start, value part) {
    context.load.discard(advanced(start, runs.fastest, part * line),
                         valid_length(context, runs) - part * line);
  });
}

}  // namespace tilefft::gpu
