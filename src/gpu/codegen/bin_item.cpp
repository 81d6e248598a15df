#include "gpu/codegen/bin_item.hpp"

#include <span>

#include "gpu/codegen/butterfly_item.hpp"
#include "ir/index.hpp"

namespace tilefft::gpu {

using ir::value;
using position = tile_context::position;

bin_item::bin_item(const tile_context& context, std::size_t index, const position& first,
                   bool alone)
    : context_(context),
      index_(index),
      stage_(context.tile.stages[index]),
      axis_(context.pass.axes.front()),
      weight_(stage_.kind == stage_kind::pack ? &digit::in_weight : &digit::out_weight),
      is_special_(context.scope.code.boolean(false)),
      has_mirror_(!equals(first[axis_], 0)),
      origins_{first, first} {
  ir::builder& code = context.scope.code;
  const value always = context.scope.always();
  const shape& extents = context.tile.extents;
  const std::int64_t m = extents[axis_];
  int leg_axis = axis_;
  shape periods = extents;
  if (!stage_.is_copy()) {
    const digit& radix = context.tile.digits[stage_.radix_digit];
    leg_axis = radix.dimension;
    legs_ = radix.extent;
    periods[leg_axis] = leg_stride_ = radix.*weight_;
    along_ = leg_axis == axis_;
    is_special_ = equals(first[leg_axis], 0);
  }
  const bool has_middle = along_ && leg_stride_ % 2 == 0;  // Whether there is a butterfly J / 2.
  const value at_zero = code.integer(has_middle ? leg_stride_ / 2 : 0);
  const auto mirrored = [&](value p, std::int64_t period) {
    return assume(select(equals(p, 0), at_zero, period - p), {0, period - 1});
  };
  if (has_middle) has_mirror_ = always;
  origins_[0][axis_] = select(equals(first[axis_], m), code.integer(0), first[axis_]);
  for (const int d : context.pass.axes) origins_[1][d] = mirrored(first[d], periods[d]);

  const auto add_pair = [&](position bin, value exists, bool is_alone) {
    position mirror = bin;
    for (const int d : context.pass.axes) {
      mirror[d] = d == axis_ ? m - bin[d] : mirrored(bin[d], extents[d]);
    }
    const value k = bin[axis_];
    pairs.push_back({std::move(bin), std::move(mirror), k, exists, is_alone});
  };
  for (std::int64_t leg = 0; leg < legs_; ++leg) {
    position bin = first;
    if (is_in_upper_half(leg)) bin[axis_] = select(is_special_, at_zero, bin[axis_]);
    bin[leg_axis] = bin[leg_axis] + leg * leg_stride_;
    add_pair(std::move(bin), is_in_upper_half(leg) ? has_mirror_ : always, alone);
  }
  if (along_ && m % 2 == 0) {
    position middle = first;
    middle[axis_] = code.integer(m / 2);
    add_pair(std::move(middle), is_special_, true);
  }
}

std::array<std::int64_t, 2> bin_item::legs_of(std::size_t pair, bool of_special_item) const {
  const auto leg = static_cast<std::int64_t>(pair);
  const std::int64_t left_over = legs_ % 2 * legs_ + legs_ / 2, opposite = 2 * legs_ - 1 - leg;
  if (leg == legs_) return {left_over, left_over};
  if (!of_special_item) return {leg, opposite};
  if (is_in_upper_half(leg)) return {legs_ + leg, opposite};
  return {leg, (along_ ? 0 : legs_) + (legs_ - leg) % legs_};
}

bin_item::values bin_item::read_roots(value guard) const {
  const auto read = [&](value k) {
    return context_.scope.root(k, 1, 0, context_.pass.extents[axis_], guard);
  };
  values roots{read(pairs.front().k)};
  if (along_) roots.push_back(read(pairs[legs_ - 1].k - (legs_ - 1) * leg_stride_));
  return roots;
}

complex_value bin_item::root(std::size_t pair, const values& roots) const {
  if (!along_) return roots.front();
  const auto constant = [&](value k) {
    return context_.scope.root(k, 1, 0, context_.pass.extents[axis_], context_.scope.always());
  };
  const auto leg = static_cast<std::int64_t>(pair);
  if (leg == legs_) return constant(pairs[pair].k);
  return roots[is_in_upper_half(leg) ? 1 : 0] *
         constant(context_.scope.code.integer(leg * leg_stride_));
}

bin_item::values bin_item::read_legs(value guard) const {
  values legs;
  for (const position& origin : origins_) {
    if (stage_.is_copy()) {
      const bool by_output = stage_.kind == stage_kind::multiply_bins || !context_.tile.convolves;
      legs.push_back(context_.shared.read(context_.offset(origin, by_output, guard), guard));
      continue;
    }
    const values own = butterfly_item(context_, index_, origin, weight_).read(guard);
    legs.insert(legs.end(), own.begin(), own.end());
  }
  return legs;
}

bin_item::pair_values bin_item::points_from(values legs) const {
  butterfly(std::span(legs).first(legs_));
  butterfly(std::span(legs).last(legs_));
  pair_values points(pairs.size());
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    for (const int side : {0, 1}) {
      points[p][side] =
          select(is_special_, legs[legs_of(p, true)[side]], legs[legs_of(p, false)[side]]);
    }
  }
  return points;
}

void bin_item::write_points(const pair_values& points, value guard) const {
  // Bin m lies on bin 0, and bin m / 2 on itself, so the bins are placed after the mirrors.
  const auto arranged = [&](bool of_special_item) {
    values legs(2 * legs_, points[0][0]);
    for (const int side : {1, 0}) {
      for (std::size_t p = 0; p < (of_special_item ? pairs.size() : legs_); ++p) {
        legs[legs_of(p, of_special_item)[side]] = points[p][side];
      }
    }
    return legs;
  };
  const values usual = arranged(false), special = arranged(true);
  for (int side = 0; side < (pairs.front().alone ? 1 : 2); ++side) {
    values legs;
    for (std::int64_t leg = side * legs_; leg < (side + 1) * legs_; ++leg) {
      legs.push_back(select(is_special_, special[leg], usual[leg]));
    }
    const value writes = side == 0 ? guard : has_mirror_;
    if (stage_.is_copy()) {
      const bool by_output = stage_.kind == stage_kind::multiply_bins;
      context_.shared.write(context_.offset(origins_[side], by_output, writes), legs[0], writes);
    } else {
      butterfly_item(context_, index_, origins_[side], weight_).finish(std::move(legs), writes);
    }
  }
}

}  // namespace tilefft::gpu
