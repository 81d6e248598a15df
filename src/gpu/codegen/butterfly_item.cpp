#include "gpu/codegen/butterfly_item.hpp"

#include "gpu/schedule/index_maps.hpp"
#include "ir/index.hpp"

namespace tilefft::gpu {

using ir::value;

butterfly_item::butterfly_item(const tile_context& context, std::size_t index)
    : context_(context),
      scope_(context.scope),
      tile_(context.tile),
      index_(index),
      stage_(tile_.stages[index]),
      radix_digit_(tile_.digits[stage_.radix_digit]),
      digits_(tile_.digits.size(), scope_.code.integer(0)),
      first_offset_(digits_.front()),
      first_remote_(digits_.front()),
      is_early_(tile_.crossing() != nullptr && &stage_ <= tile_.crossing()),
      strides_(is_early_ ? context.layout.early_strides : context.layout.strides) {}

butterfly_item::butterfly_item(const tile_context& context, std::size_t index, value number)
    : butterfly_item(context, index) {
  shape extents;
  for (const int d : stage_.thread_digits) extents.push_back(tile_.share(d, stage_.divided_digit));
  const std::vector<value> slots = digits_of(number, extents);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    const int d = stage_.thread_digits[i];
    set_digit(d, d == stage_.divided_digit ? context.spread(d).value_in(slots[i]) : slots[i],
              slots[i]);
  }
}

butterfly_item::butterfly_item(const tile_context& context, std::size_t index,
                               const tile_context::position& first, std::int64_t digit::*weight)
    : butterfly_item(context, index) {
  for (const int d : stage_.thread_digits) {
    const digit& of = tile_.digits[d];
    const value digit = first[of.dimension] / (of.*weight) % of.extent;
    set_digit(d, digit, d == stage_.divided_digit ? context.spread(d).own_slot_of(digit) : digit);
  }
}

void butterfly_item::set_digit(int d, value digit, value slot) {
  digits_[d] = digit;
  first_offset_ = first_offset_ + slot * strides_[d];
  if (tile_.spans_cluster(stage_)) {
    first_remote_ = first_remote_ + digit * context_.layout.strides[d];
  }
}

value butterfly_item::is_wanted() const {
  const bool accesses_global_memory = index_ == 0 || index_ + 1 == tile_.stages.size() ||
                                      (stage_.kind == stage_kind::multiply && context_.pass.filter);
  return accesses_global_memory && !pushes_input()
             ? context_.is_inside(position(0, &digit::in_weight))
             : scope_.always();
}

butterfly_item::values butterfly_item::read(value guard) const {
  const bool is_first_butterfly = index_ == (tile_.stages.front().is_copy() ? 1 : 0);
  values x;
  x.reserve(radix_digit_.extent);
  for (std::int64_t leg = 0; leg < radix_digit_.extent; ++leg) {
    if (!is_first_butterfly) {
      x.push_back(read_shared(leg, guard));
      continue;
    }
    const tile_context::position at = position(leg, &digit::in_weight);
    const value inside =
        guard && is_unpadded(at) && (pushes_input() ? context_.is_inside(at) : scope_.always());
    const complex_value v = index_ == 0
                                ? context_.load_point(in_pass(at, inside, radix_digit_.in_weight))
                                : read_shared(leg, inside);
    x.push_back(chirped(v, at, inside));
  }
  return x;
}

void butterfly_item::finish(values x, value guard) const {
  if (stage_.kind == stage_kind::inverse) twiddle(x);
  butterfly(x);
  if (stage_.kind == stage_kind::forward || stage_.kind == stage_kind::pack) twiddle(x);
  if (stage_.kind == stage_kind::multiply) {
    multiply(x);
    butterfly(x);
  }
  write(x, guard);
}

tile_context::position butterfly_item::position(std::int64_t leg,
                                                std::int64_t digit::*weight) const {
  tile_context::position& first = first_positions_[weight == &digit::in_weight ? 0 : 1];
  if (first.empty()) {
    first.assign(tile_.extents.size(), scope_.code.integer(0));
    for (std::size_t d = 0; d < digits_.size(); ++d) {
      value& p = first[tile_.digits[d].dimension];
      p = add_multiple(p, digits_[d], tile_.digits[d].*weight);
    }
  }
  tile_context::position at = first;
  at[radix_digit_.dimension] = at[radix_digit_.dimension] + leg * (radix_digit_.*weight);
  return at;
}

guarded_position butterfly_item::in_pass(const tile_context::position& at, value guard,
                                         std::int64_t leg_stride) const {
  guarded_position there = context_.in_pass(at, guard);
  if (context_.recipe.chained) there.leg_strides[radix_digit_.dimension] = leg_stride;
  return there;
}

value butterfly_item::own_offset(std::int64_t leg) const {
  return first_offset_ + leg * strides_[stage_.radix_digit];
}

std::pair<value, value> butterfly_item::place_in_cluster(std::int64_t leg) const {
  const spread_digit spread = context_.spread(stage_.radix_digit);
  const value digit = scope_.code.integer(leg);
  return {first_remote_ + spread.own_slot_of(digit) * context_.layout.strides[stage_.radix_digit],
          spread.owner_of(digit)};
}

complex_value butterfly_item::read_shared(std::int64_t leg, value guard) const {
  if (!tile_.spans_cluster(stage_) || is_early_)
    return context_.shared.read(own_offset(leg), guard);
  const auto [offset, owner] = place_in_cluster(leg);
  return context_.shared.read(offset, guard, owner);
}

void butterfly_item::write_shared(std::int64_t leg, complex_value v, value guard) const {
  if (!tile_.spans_cluster(stage_)) return context_.shared.write(own_offset(leg), v, guard);
  const auto [offset, owner] = place_in_cluster(leg);
  context_.shared.write(offset, v, guard, owner);
}

value butterfly_item::is_unpadded(const tile_context::position& at) const {
  if (tile_.method != fft_method::bluestein) return scope_.always();
  return at[radix_digit_.dimension] < tile_.extents[radix_digit_.dimension];
}

complex_value butterfly_item::chirped(complex_value v, const tile_context::position& at,
                                      value guard) const {
  if (tile_.method != fft_method::bluestein) return v;
  return v * scope_.chirp(at[radix_digit_.dimension], tile_.extents[radix_digit_.dimension], guard);
}

/// Multiplies leg k by w(k j, n). Here j is the index that the axis's lower digits form, and n is
/// the product of their extents and the radix.
void butterfly_item::twiddle(values& x) const {
  if (!index_maps(context_.recipe.axes.front()).has_twiddles(radix_digit_.in_weight)) return;
  value below = scope_.code.integer(0);
  for (int d = stage_.radix_digit - 1;
       d >= 0 && tile_.digits[d].dimension == radix_digit_.dimension; --d) {
    below = below + digits_[d] * tile_.digits[d].in_weight;
  }
  for (std::int64_t leg = 1; leg < radix_digit_.extent; ++leg) {
    x[leg] = x[leg] * scope_.root_of_product(scope_.code.integer(leg), below,
                                             radix_digit_.extent * radix_digit_.in_weight,
                                             context_.recipe.chained ? 1 : 0);
  }
}

/// A leg's bin of the spectrum by which Bluestein's or Rader's algorithm multiplies. The table is
/// in the order of this stage's threads, one leg after another, so that its reads are coalesced.
complex_value butterfly_item::kernel_spectrum(std::int64_t leg) const {
  const axis_recipe& along = context_.recipe.axes.front();
  const std::int64_t n = tile_.extents[radix_digit_.dimension];
  table_set::key name{"spectrum", {n, along.points()}};
  for (const int radix : along.radices) name.numbers.push_back(radix);
  const auto make = [along, n](const table_writer& out) {
    const std::int64_t points = along.points(), last = along.radices.back();
    const math::table natural = along.method == fft_method::rader ? math::rader_spectrum(n)
                                                                  : math::chirp_spectrum(n, points);
    const index_maps maps(along);
    math::table table(natural.size());
    for (std::int64_t slot = 0; slot < points; ++slot) {
      table[slot % last * (points / last) + slot / last] = natural[maps.bin_in_slot(slot)];
    }
    out.write(0, table);
  };
  const value above = position(0, &digit::in_weight)[radix_digit_.dimension] / radix_digit_.extent;
  return scope_.lookup(name, make, above + leg * (along.points() / radix_digit_.extent),
                       scope_.always());
}

/// Multiplies by the spectrum. The inverse stages use forward butterflies, since the inverse
/// transform of X is conj(forward(conj(X))). Rader needs no conjugates: see
/// tile_context::rader_offset.
void butterfly_item::multiply(values& x) const {
  if (context_.pass.filter) {
    const side_access filter(scope_, *context_.pass.filter, ir::usage::read_only,
                             scope_.code.integer(0));
    for (std::int64_t leg = 0; leg < radix_digit_.extent; ++leg) {
      const guarded_position at =
          context_.in_pass(position(leg, &digit::out_weight), scope_.always());
      x[leg] = conj(x[leg] * filter.read(at));
    }
    return;
  }
  const complex_value sum = x[0];
  for (std::int64_t leg = 0; leg < radix_digit_.extent; ++leg) {
    x[leg] = x[leg] * kernel_spectrum(leg);
    if (tile_.method == fft_method::bluestein) x[leg] = conj(x[leg]);
  }
  if (tile_.method != fft_method::rader) return;
  // Rader: x[0] adds to every output, which is the same as adding it to bin 0 of the product.
  // Output 0 is x[0] plus the sum of the other inputs, which is bin 0 before the product.
  const value has_bin_zero = equals(position(0, &digit::in_weight)[radix_digit_.dimension], 0);
  const value point_zero_offset = first_offset_ + context_.layout.point_zero;
  const complex_value point_zero = context_.shared.read(point_zero_offset, has_bin_zero);
  context_.shared.write(point_zero_offset, point_zero + sum, has_bin_zero);
  x[0] = x[0] + point_zero;
}

void butterfly_item::write(const values& x, value guard) const {
  const std::size_t stages_left = tile_.stages.size() - 1 - index_;
  const bool is_last_butterfly = stages_left == (tile_.stages.back().is_copy() ? 1 : 0);
  for (std::int64_t leg = 0; leg < radix_digit_.extent; ++leg) {
    if (!is_last_butterfly) {
      write_shared(leg, x[leg], guard);
      continue;
    }
    const auto weight = tile_.convolves ? &digit::in_weight : &digit::out_weight;
    const tile_context::position at = position(leg, weight);
    const value inside = guard && is_unpadded(at);
    complex_value v = x[leg];
    if (tile_.convolves && tile_.method != fft_method::rader) v = chirped(conj(v), at, inside);
    if (stages_left == 0) {
      context_.store_point(in_pass(at, inside, radix_digit_.*weight), v);
    } else {
      write_shared(leg, v, inside);
    }
  }
}

}  // namespace tilefft::gpu
