// Emits the stages that convert between packed reals and their half spectrum.
//
// A real signal of length 2m is transformed as the m points z[j] = x[2j] + i x[2j + 1]. With Z
// their transform, E = Z[k] + conj(Z[-k]) and O = -i (Z[k] - conj(Z[-k])) are twice the transforms
// of the even and the odd samples, so that with w = w(k, 2m):
//   2 X[k] = E + w O,   2 X[m - k] = conj(E - w O).
// Where the tile has more axes, -k and m - k mirror the positions on those too.

#include <algorithm>
#include <array>

#include "gpu/codegen/bin_item.hpp"
#include "gpu/codegen/stages.hpp"
#include "gpu/codegen/sweep.hpp"
#include "ir/index.hpp"

namespace tilefft::gpu {
namespace {

using ir::value;
using values = tile_context::values;
using two_values = std::array<complex_value, 2>;

/// X[k] and X[m - k], times twice `half`, from Z[k] and Z[m - k]. Halving comes first, since twice
/// a bin may overflow.
two_values unpacked(const two_values& points, complex_value w, value half) {
  const complex_value point = scaled(points[0], half), mirror = conj(scaled(points[1], half));
  const complex_value even = point + mirror, odd = times_i(mirror - point) * w;
  return {even + odd, conj(even - odd)};
}

/// The reverse, but with the conjugates of Z[k] and Z[m - k], since the stages transform forward.
two_values packed(complex_value bin, complex_value mirror, complex_value w) {
  const complex_value even = bin + conj(mirror), odd = times_i(bin - conj(mirror)) * conj(w);
  return {conj(even + odd), even - odd};
}

/// The items whose first bins are k = first + i * step, for i below `count`.
struct bin_range {
  std::int64_t first, step, count;
  /// Each bin is visited without its mirror. That takes twice the arithmetic, but accesses memory
  /// in order, which coalesces better for short lines.
  bool alone;
};

/// The items of one stage, in the order of a side's memory.
class bin_sweep {
 public:
  bin_sweep(const tile_context& context, std::size_t index, const planner::side& side)
      : index_(index),
        axis_(context.pass.axes.front()),
        m_(context.tile.extents[axis_]),
        all_{context, context.tile.stages[index], side, context.tile.extents} {
    if (all_.stage.is_copy()) return;
    const digit& radix = context.tile.digits[all_.stage.radix_digit];
    legs_ = radix.extent;
    all_.extents[radix.dimension] /= legs_;
  }

  /// One item for each pair of bins, or of butterflies, but for a bin m / 2 that is not among them.
  [[nodiscard]] bin_range pairs() const { return {0, 1, (all_.extents[axis_] + 1) / 2, false}; }
  [[nodiscard]] bool leaves_middle() const { return m_ % 2 == 0 && all_.extents[axis_] == m_; }

  void run(bin_range bins, const auto& read, const auto& finish) const {
    const auto item_at = [&](sweep::position at) {
      at[axis_] = at[axis_] * bins.step + bins.first;
      return bin_item(all_.context, index_, at, bins.alone);
    };
    sweep some = all_;
    some.extents[axis_] = bins.count;
    some.run(
        std::max<std::int64_t>(1, points_in_flight / (2 * legs_)),
        [&](const sweep::position& at, value guard) { return read(item_at(at), guard); },
        [&](const sweep::position& at, const values& x) { finish(item_at(at), x); });
  }

  void run_all_pairs(const auto& read, const auto& finish) const {
    run(pairs(), read, finish);
    if (leaves_middle()) run({m_ / 2, 1, 1, true}, read, finish);
  }

  /// The legs of an item and then its roots, as one list, and the two taken apart again.
  static values read_item(const bin_item& item, value guard) {
    values x = item.read_legs(guard);
    std::ranges::copy(item.read_roots(guard), std::back_inserter(x));
    return x;
  }
  [[nodiscard]] std::array<values, 2> legs_and_roots(const values& x) const {
    return {values(x.begin(), x.begin() + 2 * legs_), values(x.begin() + 2 * legs_, x.end())};
  }

 private:
  std::size_t index_;
  int axis_;
  std::int64_t m_, legs_ = 1;
  sweep all_;
};

}  // namespace

/// Forward: from Z in shared memory to the half spectrum X in global memory.
void write_unpack(const tile_context& context) {
  const bin_sweep items(context, context.tile.stages.size() - 1, context.pass.store);
  const auto finish = [&](const bin_item& item, const values& x) {
    const auto [legs, roots] = items.legs_and_roots(x);
    const bin_item::pair_values points = item.points_from(legs);
    for (std::size_t p = 0; p < points.size(); ++p) {
      const bin_pair& pair = item.pairs[p];
      const auto [bin, mirror] = unpacked(points[p], item.root(p, roots), context.scale * 0.5);
      context.store.write(guarded(context, pair.bin, pair.exists), bin);
      if (!pair.alone) context.store.write(guarded(context, pair.mirror, pair.exists), mirror);
    }
  };
  if (!context.recipe.copy_out) return items.run_all_pairs(bin_sweep::read_item, finish);
  const std::int64_t bins = context.tile.extents[context.pass.axes.front()] + 1;
  items.run({0, 1, bins, true}, bin_sweep::read_item, finish);
}

/// Backward: from the half spectrum X in global memory to Z in shared memory. Bins 0 and m count
/// only with the part that a real signal would give them.
void write_pack(const tile_context& context) {
  const bin_sweep items(context, 0, context.pass.load);
  const int axis = context.pass.axes.front();
  const std::int64_t m = context.tile.extents[axis];
  const bool alone = context.recipe.copy_in, has_one_axis = context.pass.axes.size() == 1;
  const value always = context.scope.always();

  // With one axis, that part is the real one. With more, it takes the bin's twin on the other axes.
  const auto load = [&](const sweep::position& bin, sweep::position twin, value is_edge,
                        value guard) {
    const complex_value v = context.load.read(guarded(context, bin, guard));
    if (has_one_axis) return complex_value{v.re, select(is_edge, context.scope.real(0), v.im)};
    twin[axis] = bin[axis];
    const complex_value other = context.load.read(guarded(context, twin, guard && is_edge));
    return select(is_edge, scaled(v, 0.5) + conj(scaled(other, 0.5)), v);
  };
  const auto reader = [&](bool serves_edges) {
    return [&, serves_edges](const bin_item& item, value guard) {
      values x;
      for (const bin_pair& pair : item.pairs) {
        const value is_edge = serves_edges ? equals(pair.k, 0) : !always;
        x.push_back(load(pair.bin, pair.mirror, is_edge, guard && pair.exists));
        x.push_back(load(pair.mirror, pair.bin, is_edge, guard && pair.exists));
      }
      return x;
    };
  };
  const auto writer = [&](bool serves_edges) {
    return [&, serves_edges](const bin_item& item, const values& x) {
      const values roots = item.read_roots(always);
      bin_item::pair_values points;
      for (std::size_t p = 0; p < item.pairs.size(); ++p) {
        points.push_back(packed(x[2 * p], x[2 * p + 1], item.root(p, roots)));
      }
      item.write_points(points, serves_edges ? always : !equals(item.pairs.front().k, 0));
    };
  };
  items.run(alone ? bin_range{0, 1, m, true} : items.pairs(), reader(has_one_axis),
            writer(has_one_axis));
  // The twins would double the registers of every item, so there bin 0 has a visit of its own.
  const std::int64_t edges = has_one_axis ? 0 : 1,
                     middles = !alone && items.leaves_middle() ? 1 : 0;
  items.run({edges > 0 ? 0 : m / 2, m / 2, edges + middles, true}, reader(true), writer(true));
}

void write_multiply_bins(const tile_context& context, std::size_t index) {
  const planner::side& side = *context.pass.filter;
  const side_access filter(context.scope, side, ir::usage::read_only,
                           context.scope.code.integer(0));
  const bin_sweep items(context, index, side);
  const auto read = [&](const bin_item& item, value guard) {
    values x = bin_sweep::read_item(item, guard);
    for (const bin_pair& pair : item.pairs) {
      x.push_back(filter.read(guarded(context, pair.bin, guard && pair.exists)));
      x.push_back(filter.read(guarded(context, pair.mirror, guard && pair.exists)));
    }
    return x;
  };
  const auto finish = [&](const bin_item& item, const values& x) {
    const auto [legs, roots] = items.legs_and_roots(x);
    const std::span factors = std::span(x).last(2 * item.pairs.size());
    bin_item::pair_values points = item.points_from(legs);
    for (std::size_t p = 0; p < points.size(); ++p) {
      const complex_value w = item.root(p, roots);
      const auto [bin, mirror] = unpacked(points[p], w, context.scope.real(0.5));
      points[p] = packed(bin * factors[2 * p], mirror * factors[2 * p + 1], w);
    }
    item.write_points(points, context.scope.always());
  };
  items.run_all_pairs(read, finish);
}

}  // namespace tilefft::gpu
