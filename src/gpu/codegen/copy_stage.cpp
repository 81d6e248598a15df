// A real signal of length 2m is transformed as the m points z[j] = x[2j] + i x[2j + 1]. With Z
// their transform, E = Z[k] + conj(Z[-k]) and O = -i (Z[k] - conj(Z[-k])) are twice the transforms
// of the even and the odd samples, so that with w = w(k, 2m):
//   2 X[k] = E + w O,   2 X[m - k] = conj(E - w O).
// Where the tile has more axes, -k and m - k mirror the positions on those too.

#include "gpu/codegen/stages.hpp"
#include "ir/index.hpp"

namespace tilefft::gpu {
namespace {

using ir::value;
using position = tile_context::position;
using values = tile_context::values;

/// A guard on each access, unlike a branch, lets the compiler mix the rounds of a copy.
place guarded(const tile_context& tile, const position& at, value guard) {
  return tile.in_pass(at, guard && tile.is_inside(at));
}

/// The positions of a box, numbered in the order of a side's memory.
class sweep {
 public:
  sweep(const tile_context& tile, const planner::side& way, const shape& extents)
      : tile_(tile), is_load_(&way == &tile.step.load), order_(dimensions_by_speed(way)) {
    for (const int d : order_) extents_.push_back(extents[d]);
  }

  template <class Read, class Finish>
  void run(std::int64_t together, const Read& read, const Finish& finish) const {
    tile_.share({volume(extents_), together, is_load_, !is_load_,
                 [&](value number, value guard) { return read(at(number), guard); },
                 [&](value number, const values& x) { finish(at(number), x); }});
  }

 private:
  [[nodiscard]] position at(value number) const {
    const std::vector<value> digits = digits_of(number, extents_);
    position result(order_.size());
    for (std::size_t i = 0; i < order_.size(); ++i) result[order_[i]] = digits[i];
    return result;
  }

  const tile_context& tile_;
  bool is_load_;
  std::vector<int> order_;
  shape extents_;
};

/// Bin k of a half spectrum, and bin m - k.
struct bin_pair {
  position bin, mirror;
  /// The same as points of the packed transform, whose period is m.
  position point, mirror_point;
  value k;
  bool alone;  ///< The mirror gets a visit of its own.
};

/// Visits the first `bins` bins: in pairs, or each `alone`. That does twice the arithmetic, but
/// meets memory in order, which suits short lines.
template <class Read, class Finish>
void for_each_pair(const tile_context& tile, const planner::side& way, std::int64_t bins,
                   bool alone, const Read& read, const Finish& finish) {
  const int axis = tile.step.axes.front();
  const std::int64_t m = tile.box.extents[axis];
  const value zero = tile.scope.code.integer(0);
  const auto visit = [&](std::int64_t first, std::int64_t count, bool each_alone) {
    const auto pair_at = [&](position at) {
      at[axis] = at[axis] + first;
      bin_pair pair{at, at, at, at, at[axis], each_alone};
      if (first + count > m) pair.point[axis] = select(equals(pair.k, m), zero, pair.k);
      for (const int d : tile.step.axes) {
        const value mirror = tile.box.extents[d] - at[d];
        pair.mirror_point[d] = select(equals(at[d], 0), zero, mirror);
        pair.mirror[d] = d == axis ? mirror : pair.mirror_point[d];
      }
      return pair;
    };
    shape extents = tile.box.extents;
    extents[axis] = count;
    sweep(tile, way, extents)
        .run(
            points_in_flight / 2,
            [&](const position& at, value guard) { return read(pair_at(at), guard); },
            [&](const position& at, const values& x) { finish(pair_at(at), x); });
  };
  visit(0, alone ? bins : (m + 1) / 2, alone);
  if (!alone && m % 2 == 0) visit(m / 2, 1, true);
}

complex_value pairing_root(const tile_context& tile, value k, value guard) {
  return tile.scope.root(k, 1, 0, tile.step.extents[tile.step.axes.front()], guard);
}

void unpack_spectrum(const tile_context& tile) {
  const auto read = [&](const bin_pair& pair, value guard) {
    return values{tile.local.read(tile.slot(pair.point, true, guard), guard),
                  tile.local.read(tile.slot(pair.mirror_point, true, guard), guard),
                  pairing_root(tile, pair.k, guard)};
  };
  const auto finish = [&](const bin_pair& pair, const values& x) {
    // Halving comes first, since twice a bin may overflow.
    const value half = tile.scale * 0.5, always = tile.scope.always();
    const complex_value point = scaled(x[0], half), mirror = conj(scaled(x[1], half));
    const complex_value even = point + mirror, odd = times_i(mirror - point) * x[2];
    tile.store.write(guarded(tile, pair.bin, always), even + odd);
    if (!pair.alone) tile.store.write(guarded(tile, pair.mirror, always), conj(even - odd));
  };
  for_each_pair(tile, tile.step.store, tile.box.extents[tile.step.axes.front()] + 1,
                tile.plan.copy_out, read, finish);
}

void pack_spectrum(const tile_context& tile) {
  const int axis = tile.step.axes.front();
  // Bins 0 and m count only with the part that a real signal would give them.
  const auto symmetric = [&](const position& bin, position twin, value is_edge, value guard) {
    const complex_value v = tile.load.read(guarded(tile, bin, guard));
    if (tile.step.axes.size() == 1) {
      return complex_value{v.re, select(is_edge, tile.scope.real(0), v.im)};
    }
    twin[axis] = bin[axis];
    const complex_value other = tile.load.read(guarded(tile, twin, guard && is_edge));
    return select(is_edge, scaled(v, 0.5) + conj(scaled(other, 0.5)), v);
  };
  const auto read = [&](const bin_pair& pair, value guard) {
    const value is_edge = equals(pair.k, 0);
    return values{symmetric(pair.bin, pair.mirror, is_edge, guard),
                  symmetric(pair.mirror, pair.bin, is_edge, guard)};
  };
  const auto finish = [&](const bin_pair& pair, const values& x) {
    const value always = tile.scope.always();
    const complex_value even = x[0] + conj(x[1]);
    const complex_value odd = times_i(x[0] - conj(x[1])) * conj(pairing_root(tile, pair.k, always));
    // The conjugates of Z[k] and Z[m - k], since the stages transform forward.
    tile.local.write(tile.slot(pair.bin, false, always), conj(even + odd), always);
    if (pair.alone) return;
    const value has_mirror = !equals(pair.k, 0);
    tile.local.write(tile.slot(pair.mirror, false, has_mirror), even - odd, has_mirror);
  };
  for_each_pair(tile, tile.step.load, tile.box.extents[axis], tile.plan.copy_in, read, finish);
}

}  // namespace

void write_copy_in(const tile_context& tile) {
  if (tile.step.real && tile.step.direction == direction::backward) return pack_spectrum(tile);
  const value always = tile.scope.always();
  sweep(tile, tile.step.load, tile.box.extents)
      .run(
          points_in_flight,
          [&](const position& at, value guard) {
            return values{tile.fetch(guarded(tile, at, guard))};
          },
          [&](const position& at, const values& x) {
            tile.local.write(tile.slot(at, false, always), x[0], always);
          });
}

void write_copy_out(const tile_context& tile) {
  if (tile.step.real && tile.step.direction == direction::forward) return unpack_spectrum(tile);
  sweep(tile, tile.step.store, tile.box.stored)
      .run(
          points_in_flight,
          [&](const position& at, value guard) {
            return values{tile.local.read(tile.slot(at, true, guard), guard)};
          },
          [&](const position& at, const values& x) {
            tile.deliver(guarded(tile, at, tile.scope.always()), x[0]);
          });
}

void write_prefetch(const tile_context& tile) {
  constexpr std::int64_t sector_bytes = 32;
  const planner::side& way = tile.step.load;
  shape extents = tile.box.extents;
  if (tile.step.real && tile.step.direction == direction::forward)
    extents[tile.step.axes.front()] *= 2;
  const int fastest = dimensions_by_speed(way).front();
  const std::int64_t skip =
      std::max<std::int64_t>(1, sector_bytes / static_cast<std::int64_t>(size_of(way.element)) /
                                    memory_rank(way, fastest));
  extents[fastest] = (extents[fastest] + skip - 1) / skip;
  sweep(tile, way, extents)
      .run(
          1,
          [&](position at, value guard) {
            at[fastest] = at[fastest] * skip;
            return values{tile.load.prefetching().read(guarded(tile, at, guard))};
          },
          [](const position& /*at*/, const values& /*x*/) {});
}

}  // namespace tilefft::gpu
