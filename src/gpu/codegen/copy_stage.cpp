// Emits the stages that move a tile between global and shared memory in coalesced order, and its
// prefetch.

#include "gpu/codegen/stages.hpp"
#include "gpu/codegen/sweep.hpp"
#include "ir/index.hpp"

namespace tilefft::gpu {

using ir::value;
using position = tile_context::position;
using values = tile_context::values;

void write_copy_in(const tile_context& context) {
  const value always = context.scope.always();
  sweep{context, context.tile.stages.front(), context.pass.load, context.tile.extents}.run(
      points_in_flight,
      [&](const position& at, value guard) {
        return values{context.load_point(guarded(context, at, guard))};
      },
      [&](const position& at, const values& x) {
        context.shared.write(context.offset(at, false, always), x[0], always);
      });
}

void write_copy_out(const tile_context& context) {
  sweep{context, context.tile.stages.back(), context.pass.store, context.tile.stored}.run(
      points_in_flight,
      [&](const position& at, value guard) {
        return values{context.shared.read(context.result_offset(at, guard), guard)};
      },
      [&](const position& at, const values& x) {
        context.store_point(guarded(context, at, context.scope.always()), x[0]);
      });
}

void write_prefetch(const tile_context& context) {
  const planner::side& side = context.pass.load;
  shape extents = context.tile.extents;
  if (context.pass.real && context.pass.direction == direction::forward)
    extents[context.pass.axes.front()] *= 2;
  // One prefetch for each sector is enough.
  const int fastest = dimensions_by_stride(side).front();
  const std::int64_t skip = std::max<std::int64_t>(
      1, context.limits.sector_bytes / static_cast<std::int64_t>(size_of(side.element)) /
             stride_rank(side, fastest));
  extents[fastest] = (extents[fastest] + skip - 1) / skip;
  const stage copy{stage_kind::copy_in};
  sweep{context, copy, side, extents}.run(
      1,
      [&](position at, value guard) {
        at[fastest] = at[fastest] * skip;
        return values{context.load.prefetching().read(guarded(context, at, guard))};
      },
      [](const position& /*at*/, const values& /*x*/) {});
}

}  // namespace tilefft::gpu
