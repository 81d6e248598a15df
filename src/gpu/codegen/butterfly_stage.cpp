// Emits the stages that compute one butterfly in each item: forward, multiply and inverse.

#include <algorithm>

#include "gpu/codegen/butterfly_item.hpp"
#include "gpu/codegen/stages.hpp"

namespace tilefft::gpu {

void write_butterflies(const tile_context& context, std::size_t index) {
  using ir::value;
  const tile& tile = context.tile;
  const stage& stage = tile.stages[index];
  const std::int64_t radix = tile.digits[stage.radix_digit].extent;
  context.scope.in_inverse_stage = stage.kind == stage_kind::inverse;
  const auto item = [&](value number) { return butterfly_item(context, index, number); };
  tile_context::stage_items items{
      tile.points() / radix / (stage.divided_digit < 0 ? 1 : tile.groups),
      std::max<std::int64_t>(1, points_in_flight / radix),
      index == 0,
      index + 1 == tile.stages.size(),
      [&](value number, value guard) { return item(number).read(guard); },
      [&](value number, tile_context::values x) {
        item(number).finish(std::move(x), context.scope.always());
      },
      [&](value number) { return item(number).is_wanted(); }};
  context.for_each_item(stage, std::move(items));
}

}  // namespace tilefft::gpu
