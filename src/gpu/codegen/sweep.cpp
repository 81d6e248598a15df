#include "gpu/codegen/sweep.hpp"

#include "ir/index.hpp"

namespace tilefft::gpu {

using ir::value;

void sweep::run(std::int64_t in_flight, const std::function<values(const position&, value)>& read,
                const std::function<void(const position&, const values&)>& finish) const {
  const tile& tile = context.tile;
  const int divided = stage.divided_digit;
  const auto is_divided = [&](int d) { return divided >= 0 && tile.is_spread(d); };
  const ordering order = dimensions_by_stride(side);
  shape own;
  for (const int d : order) own.push_back(extents[d] / (is_divided(d) ? tile.groups : 1));

  // The divided digit is the lowest of its dimension.
  const auto own_position = [&](value number) {
    const std::int64_t share = tile.share(divided, divided);
    return context.spread(divided).value_in(number % share) +
           number / share * tile.digits[divided].extent;
  };
  const auto at = [&](value number) {
    const std::vector<value> digits = digits_of(number, own);
    position result(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      result[order[i]] = is_divided(order[i]) ? own_position(digits[i]) : digits[i];
    }
    return result;
  };
  context.for_each_item(
      stage, {volume(own), in_flight, &side == &context.pass.load, &side == &context.pass.store,
              [&](value number, value guard) { return read(at(number), guard); },
              [&](value number, const values& x) { finish(at(number), x); }});
}

guarded_position guarded(const tile_context& context, const tile_context::position& at,
                         value guard) {
  return context.in_pass(at, guard && context.is_inside(at));
}

}  // namespace tilefft::gpu
