// Emits the stages that move a tile between global and shared memory in coalesced order.

#include "gpu/codegen/stages.hpp"
#include "gpu/codegen/sweep.hpp"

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

}  // namespace tilefft::gpu
