#include <algorithm>

#include "gpu/codegen/stages.hpp"
#include "ir/index.hpp"

namespace tilefft::gpu {
namespace {

using ir::value;
using values = tile_context::values;

/// One butterfly of a stage: the values of all digits but that of its legs.
class butterfly_item {
 public:
  butterfly_item(const tile_context& tile, std::size_t index, value number)
      : tile_(tile),
        scope_(tile.scope),
        box_(tile.box),
        index_(index),
        stage_(box_.stages[index]),
        legs_(box_.digits[stage_.legs]),
        digits_(box_.digits.size(), scope_.code.integer(0)),
        first_slot_(digits_.front()) {
    shape extents;
    for (const int d : stage_.lanes) extents.push_back(box_.digits[d].extent);
    const std::vector<value> lanes = digits_of(number, extents);
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      digits_[stage_.lanes[i]] = lanes[i];
      first_slot_ = first_slot_ + lanes[i] * tile.layout.strides[stage_.lanes[i]];
    }
  }

  /// Lines beyond the pass may compute on whatever local memory holds, but not meet global memory.
  [[nodiscard]] value is_wanted() const {
    const bool meets_memory = index_ == 0 || index_ + 1 == box_.stages.size() ||
                              (stage_.kind == stage_kind::turn && tile_.step.filter);
    return meets_memory ? tile_.is_inside(position(0, &digit::in_weight)) : scope_.always();
  }

  [[nodiscard]] values read(value guard) const {
    const bool starts = index_ == (box_.stages.front().legs < 0 ? 1 : 0);
    values x;
    for (std::int64_t leg = 0; leg < legs_.extent; ++leg) {
      const tile_context::position at = position(leg, &digit::in_weight);
      const value inside = starts ? guard && is_unpadded(at) : guard;
      complex_value v = index_ == 0 ? tile_.fetch(in_pass(at, inside, legs_.in_weight))
                                    : tile_.local.read(slot(leg), inside);
      x.push_back(starts ? chirped(v, at, inside) : v);
    }
    return x;
  }

  void finish(values x) const {
    if (stage_.kind == stage_kind::back) twiddle(x);
    butterfly(x);
    if (stage_.kind == stage_kind::forward) twiddle(x);
    if (stage_.kind == stage_kind::turn) {
      multiply(x);
      butterfly(x);
    }
    write(x);
  }

 private:
  [[nodiscard]] tile_context::position position(std::int64_t leg,
                                                std::int64_t digit::*weight) const {
    tile_context::position at(box_.extents.size(), scope_.code.integer(0));
    for (std::size_t d = 0; d < digits_.size(); ++d) {
      value& p = at[box_.digits[d].dimension];
      p = p + digits_[d] * (box_.digits[d].*weight);
    }
    at[legs_.dimension] = at[legs_.dimension] + leg * (legs_.*weight);
    return at;
  }

  [[nodiscard]] place in_pass(const tile_context::position& at, value guard,
                              std::int64_t leg_step) const {
    place there = tile_.in_pass(at, guard);
    if (tile_.plan.chained) there.chain_steps[legs_.dimension] = leg_step;
    return there;
  }

  [[nodiscard]] value slot(std::int64_t leg) const {
    return first_slot_ + leg * tile_.layout.strides[stage_.legs];
  }

  [[nodiscard]] value is_unpadded(const tile_context::position& at) const {
    if (box_.how != method::bluestein) return scope_.always();
    return at[legs_.dimension] < box_.extents[legs_.dimension];
  }

  [[nodiscard]] complex_value chirped(complex_value v, const tile_context::position& at,
                                      value guard) const {
    if (box_.how != method::bluestein) return v;
    return v * scope_.chirp(at[legs_.dimension], box_.extents[legs_.dimension], guard);
  }

  /// Leg k takes w(k j, n), where j is what the digits below make, and n the length they and the
  /// legs span.
  void twiddle(values& x) const {
    value below = scope_.code.integer(0);
    for (int d = stage_.legs - 1; d >= 0 && box_.digits[d].dimension == legs_.dimension; --d) {
      below = below + digits_[d] * box_.digits[d].in_weight;
    }
    for (std::int64_t leg = 1; leg < legs_.extent; ++leg) {
      x[leg] = x[leg] * scope_.root_of_product(scope_.code.integer(leg), below,
                                               legs_.extent * legs_.in_weight,
                                               tile_.plan.chained ? 1 : 0);
    }
  }

  /// The spectrum that Bluestein's or Rader's algorithm convolves with, laid out in the order of
  /// this stage's threads, one leg after another.
  [[nodiscard]] complex_value kernel_spectrum(std::int64_t leg) const {
    const axis_plan& along = tile_.plan.axes.front();
    const std::int64_t n = box_.extents[legs_.dimension];
    shape name{n, along.points()};
    name.insert(name.end(), along.radices.begin(), along.radices.end());
    const auto make = [along, n](std::int64_t /*count*/) {
      const std::int64_t points = along.points(), last = along.radices.back();
      const math::table natural =
          along.how == method::rader ? math::rader_spectrum(n) : math::chirp_spectrum(n, points);
      math::table table(natural.size());
      for (std::int64_t k = 0; k < points; ++k) {
        std::int64_t input = 0, rest = k;
        for (const int radix : along.radices) {
          input = input * radix + rest % radix;
          rest /= radix;
        }
        table[input % last * (points / last) + input / last] = natural[k];
      }
      return table;
    };
    const value above = position(0, &digit::in_weight)[legs_.dimension] / legs_.extent;
    return scope_.lookup({"spectrum", name}, make, above + leg * (along.points() / legs_.extent),
                         scope_.always());
  }

  /// The way back is the conjugate of the forward transform of the conjugates; Rader needs neither.
  void multiply(values& x) const {
    if (tile_.step.filter) {
      const side_access filter(scope_, *tile_.step.filter, ir::usage::read_only,
                               scope_.code.integer(0));
      for (std::int64_t leg = 0; leg < legs_.extent; ++leg) {
        const place at = tile_.in_pass(position(leg, &digit::out_weight), scope_.always());
        x[leg] = conj(x[leg] * filter.read(at));
      }
      return;
    }
    const complex_value sum = x[0];
    for (std::int64_t leg = 0; leg < legs_.extent; ++leg) {
      x[leg] = x[leg] * kernel_spectrum(leg);
      if (box_.how == method::bluestein) x[leg] = conj(x[leg]);
    }
    if (box_.how != method::rader) return;
    // Point 0 adds to every bin, so it joins the product's bin 0; and bin 0 is the sum of all.
    const value has_bin_zero = equals(position(0, &digit::in_weight)[legs_.dimension], 0);
    const value spare = first_slot_ + tile_.layout.spare;
    const complex_value point_zero = tile_.local.read(spare, has_bin_zero);
    tile_.local.write(spare, point_zero + sum, has_bin_zero);
    x[0] = x[0] + point_zero;
  }

  void write(const values& x) const {
    const std::size_t later = box_.stages.size() - 1 - index_;
    const bool ends = later == (box_.stages.back().legs < 0 ? 1 : 0);
    for (std::int64_t leg = 0; leg < legs_.extent; ++leg) {
      const auto weight = box_.round_trip ? &digit::in_weight : &digit::out_weight;
      const tile_context::position at = position(leg, weight);
      const value inside = ends ? is_unpadded(at) : scope_.always();
      complex_value v = x[leg];
      if (ends && box_.round_trip && box_.how != method::rader) v = chirped(conj(v), at, inside);
      if (later == 0) {
        tile_.deliver(in_pass(at, inside, legs_.*weight), v);
      } else {
        tile_.local.write(slot(leg), v, inside);
      }
    }
  }

  const tile_context& tile_;
  kernel_scope& scope_;
  const tile& box_;
  std::size_t index_;
  const stage& stage_;
  const digit& legs_;
  std::vector<value> digits_;
  value first_slot_;
};

}  // namespace

void write_butterflies(const tile_context& tile, std::size_t index) {
  const std::int64_t radix = tile.box.digits[tile.box.stages[index].legs].extent;
  tile.scope.going_back = tile.box.stages[index].kind == stage_kind::back;
  const auto item = [&](value number) { return butterfly_item(tile, index, number); };
  tile.share({tile.box.points() / radix, std::max<std::int64_t>(1, points_in_flight / radix),
              index == 0, index + 1 == tile.box.stages.size(),
              [&](value number, value guard) { return item(number).read(guard); },
              [&](value number, values x) { item(number).finish(std::move(x)); },
              [&](value number) { return item(number).is_wanted(); }});
}

}  // namespace tilefft::gpu
