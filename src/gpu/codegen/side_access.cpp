// The code of each kind of map. No switch here has a default, so the compiler names every one that
// a new kind must join.

#include "gpu/codegen/side_access.hpp"

#include <stdexcept>

#include "gpu/codegen/callback_trace.hpp"
#include "ir/index.hpp"
#include "plan/layout.hpp"

namespace tilefft::gpu {
namespace {

using ir::value;
using planner::array_role;
using enum planner::map_kind;

/// The spectrum of a long chirp, in the layout that planner::chirp_table describes.
math::table transposed_spectrum(const planner::chirp_table& chirp) {
  const math::table natural = math::chirp_spectrum(chirp.n, chirp.padded);
  math::table table(natural.size());
  const std::int64_t columns = chirp.padded / chirp.rows;
  for (std::int64_t k2 = 0; k2 < columns; ++k2) {
    for (std::int64_t k1 = 0; k1 < chirp.rows; ++k1) {
      table[k1 * columns + k2] = natural[k1 + chirp.rows * k2];
    }
  }
  return table;
}

/// Whether a bin is its own mirror image on this axis. For most of a thread's bins, the IR knows
/// from their ranges that it is not, and emits no test.
value is_own_mirror(const planner::spectrum_axis& axis, const guarded_position& at) {
  value bin = at.position[axis.dimension];
  if (axis.weight > 1) bin = bin / axis.weight;
  if (axis.is_inner) bin = bin % axis.extent;
  return equals(bin, 0) || equals(bin, axis.middle);
}

/// Whether bin p of n reals, with p <= n / 2, differs from bin n - p.
value has_mirror(value p, std::int64_t n) { return !equals(p, 0) && p * 2 < n; }

}  // namespace

complex_value select(value condition, complex_value yes, complex_value no) {
  return {select(condition, yes.re, no.re), select(condition, yes.im, no.im)};
}

guarded_position guarded_position::moved(int axis, value to) const {
  guarded_position next = *this;
  next.position[axis] = to;
  return next;
}

guarded_position guarded_position::only_if(value condition) const {
  return {position, guard && condition, leg_strides};
}

side_access::side_access(kernel_scope& scope, const planner::side& side, ir::usage usage,
                         value shift)
    : scope_(scope), side_(side), shift_(shift) {
  if (side.role == array_role::table) return;
  const int role = static_cast<int>(side.role);
  const bool is_scratch = side.role == array_role::scratch;
  const auto scalar_bytes = static_cast<std::int64_t>(size_of(side.element.scalar));
  const value start =
      is_scratch
          ? scope.code.integer(scope.schedule.scratch[side.index].first_byte / scalar_bytes)
          : scope.scalar({source_kind::offset, role}, ir::type::index, {0, planner::max_elements}) *
                (side.element.is_complex && !side.split ? 2 : 1);
  for (const int part : {0, 1}) {
    const int pointer = scope.pointer({source_kind::array, role, side.split ? part : 0});
    arrays_[part] = scope.code.add_array(
        {ir::type_of(side.element.scalar), pointer, start.id, usage, is_scratch || scope.aligned});
  }
}

side_access side_access::prefetching() const {
  side_access copy = *this;
  copy.prefetches_ = true;
  return copy;
}

side_access::moved_element side_access::follow(const planner::map& map,
                                               const guarded_position& at) const {
  const value p = at.position[map.axis];
  const std::int64_t n = map.n;
  const value one = scope_.real(1), zero = scope_.real(0);
  const auto move = [&](value to) { return moved_element{at.moved(map.axis, to), {one, zero}}; };
  switch (map.kind) {
    case window: {
      moved_element inside = move(p - map.a);
      inside.next = inside.next.only_if(!(p < map.a) && p < map.a + n);
      return inside;
    }
    case join: {
      moved_element joined = move(p * map.a + at.position[map.other] * map.b);
      joined.next.position[map.other] = scope_.code.integer(0);
      shape& strides = joined.next.leg_strides;
      strides[map.axis] = strides[map.axis] * map.a + std::exchange(strides[map.other], 0) * map.b;
      return joined;
    }
    case reverse: return move(n - 1 - p);
    case negate_index: return move(select(equals(p, 0), p, n - p));
    case even_then_odd: return move(select(p * 2 < n, p * 2, 2 * n - 1 - p * 2));
    case mirror_even: return move(select(p < n, p, 2 * n - 2 - p));
    case mirror_odd: {
      const value rising = p < n + 1;
      return {at.moved(map.axis, select(rising, p - 1, 2 * n + 1 - p))
                  .only_if(!equals(p, 0) && !equals(p, n + 1)),
              {select(rising, one, -one), zero}};
    }
    case alternate: return {at, {select(equals(p % 2, 0), one, -one), zero}};
    case weigh_one: return {at, {select(equals(p, map.a), scope_.real(map.factor), one), zero}};
    case phase: return {at, scope_.root(p, map.a, map.b, n, at.guard)};
    case twiddle: {
      const complex_value w =
          scope_.root_of_product(p, at.position[map.other], n, at.leg_strides[map.axis]);
      return {at, map.a > 0 ? w : conj(w)};
    }
    case chirp: return {at, scope_.chirp(p, n, at.guard)};
    case conjugate:
    case fold:
    case cosine_bins:
    case halfcomplex:
    case hartley:
    case hermitian: break;
  }
  throw std::logic_error("this map is more than a move and a factor");
}

complex_value side_access::read(std::size_t first_map, const guarded_position& at) const {
  if (at.guard.is(0)) return {scope_.real(0), scope_.real(0)};
  if (first_map == side_.maps.size()) return read_memory(at);
  const planner::map& map = side_.maps[first_map];
  const value p = at.position[map.axis];
  const auto next = [&](const guarded_position& there) { return read(first_map + 1, there); };
  switch (map.kind) {
    case conjugate: return conj(next(at));
    case fold:
      return {next(at.moved(map.axis, p * 2)).re, next(at.moved(map.axis, map.n - 1 - p * 2)).re};
    case cosine_bins: {
      const complex_value pair{next(at).re,
                               -next(at.moved(map.axis, map.n - p).only_if(!equals(p, 0))).re};
      return pair * conj(scope_.root(p, 1, 0, 4 * map.n, at.guard));
    }
    case halfcomplex:
      return {next(at).re, next(at.moved(map.axis, map.n - p).only_if(has_mirror(p, map.n))).re};
    case hermitian: {
      const value direct = p * 2 < map.n + 1;
      const complex_value bin = next(at.moved(map.axis, select(direct, p, map.n - p)));
      const value has_imaginary = !equals(p, 0) && !equals(p, map.n % 2 == 0 ? map.n / 2 : -1);
      return {bin.re, select(has_imaginary, select(direct, bin.im, -bin.im), scope_.real(0))};
    }
    case hartley: throw std::logic_error("a load cannot have a Hartley map");
    case window:
    case join:
    case reverse:
    case negate_index:
    case even_then_odd:
    case mirror_even:
    case mirror_odd:
    case alternate:
    case weigh_one:
    case phase:
    case twiddle:
    case chirp: break;
  }
  const moved_element taken = follow(map, at);
  return next(taken.next) * taken.factor;
}

void side_access::write(std::size_t first_map, const guarded_position& at, complex_value v) const {
  if (at.guard.is(0)) return;
  if (first_map == side_.maps.size()) return write_memory(at, v);
  const planner::map& map = side_.maps[first_map];
  const value p = at.position[map.axis], zero = scope_.real(0);
  const auto next = [&](const guarded_position& there, complex_value u) {
    write(first_map + 1, there, u);
  };
  switch (map.kind) {
    case conjugate: return next(at, conj(v));
    case fold:
      next(at.moved(map.axis, p * 2), {v.re, zero});
      return next(at.moved(map.axis, map.n - 1 - p * 2), {-v.im, zero});
    case cosine_bins: {
      const complex_value u = v * scope_.root(p, 1, 0, 4 * map.n, at.guard);
      next(at, {u.re, zero});
      return next(at.moved(map.axis, map.n - p).only_if(has_mirror(p, map.n)), {-u.im, zero});
    }
    case halfcomplex:
      next(at, {v.re, zero});
      return next(at.moved(map.axis, map.n - p).only_if(has_mirror(p, map.n)), {v.im, zero});
    case hartley:
      next(at, {v.re - v.im, zero});
      return next(at.moved(map.axis, map.n - p).only_if(has_mirror(p, map.n)), {v.re + v.im, zero});
    case hermitian: {
      const value direct = p * 2 < map.n + 1;
      const value has_twin = equals(p % (map.a % 2 == 0 ? map.a / 2 : map.a), 0);
      return next(at.moved(map.axis, select(direct, p, map.n - p)).only_if(!(!direct && has_twin)),
                  {v.re, select(direct, v.im, -v.im)});
    }
    case window:
    case join:
    case reverse:
    case negate_index:
    case even_then_odd:
    case mirror_even:
    case mirror_odd:
    case alternate:
    case weigh_one:
    case phase:
    case twiddle:
    case chirp: break;
  }
  const moved_element taken = follow(map, at);
  next(taken.next, v * taken.factor);
}

value side_access::scalar_index(const guarded_position& at, int part) const {
  value index = shift_;
  for (std::size_t d = 0; d < side_.strides.size(); ++d) {
    index = index + at.position[d] * side_.strides[d];
  }
  return side_.element.is_complex && !side_.split ? index * 2 + part : index;
}

complex_value side_access::read_memory(const guarded_position& at) const {
  ir::builder& code = scope_.code;
  const complex_value zero{scope_.real(0), scope_.real(0)};
  if (side_.role == array_role::table) {
    const planner::chirp_table table = scope_.schedule.chirps[side_.index];
    return scope_.lookup(
        {"long spectrum", {table.n, table.padded, table.rows}},
        [table](std::int64_t /*count*/) { return transposed_spectrum(table); },
        scalar_index(at, 0) / 2, at.guard);
  }
  if (prefetches_) {
    code.prefetch(arrays_[0], scalar_index(at, 0), at.guard);
    if (side_.split) code.prefetch(arrays_[1], scalar_index(at, 1), at.guard);
    return zero;
  }
  const ir::type wanted =
      side_.callback ? ir::type_of(side_.callback->from.scalar) : scope_.precision;
  const auto part = [&](int which) {
    return code.convert(code.load(arrays_[which], scalar_index(at, which), at.guard), wanted);
  };
  complex_value v{part(0), side_.element.is_complex ? part(1) : zero.im};
  if (!side_.callback) return v;
  v = trace_callback(scope_, *side_.callback, source_kind::load_parameter, v, at.position,
                     at.guard);
  return select(at.guard, {v.re, side_.callback->to.is_complex ? v.im : zero.im}, zero);
}

void side_access::write_memory(const guarded_position& at, complex_value v) const {
  value is_real = scope_.code.boolean(!side_.spectrum_axes.empty());
  for (const planner::spectrum_axis& axis : side_.spectrum_axes) {
    is_real = is_real && is_own_mirror(axis, at);
  }
  v.im = select(is_real, scope_.real(0), v.im);
  if (side_.callback) {
    v = trace_callback(scope_, *side_.callback, source_kind::store_parameter, v, at.position,
                       at.guard);
  }
  for (int part = 0; part < (side_.element.is_complex ? 2 : 1); ++part) {
    const value scalar =
        scope_.code.convert(part == 0 ? v.re : v.im, ir::type_of(side_.element.scalar));
    scope_.code.store(arrays_[part], scalar_index(at, part), scalar, at.guard);
  }
}

}  // namespace tilefft::gpu
