// The code of each kind of map. No switch here has a default, so the compiler names every one that
// a new kind must join.

#include "gpu/codegen/side_access.hpp"

#include <algorithm>
#include <stdexcept>

#include "gpu/codegen/callback_trace.hpp"
#include "ir/index.hpp"
#include "math/chirp_spectrum.hpp"
#include "plan/layout.hpp"

namespace tilefft::gpu {
namespace {

using ir::value;
using planner::array_role;
using enum planner::map_kind;

/// Whether a bin is its own mirror image on this axis. For most of a thread's bins, the IR knows
/// from their ranges that it is not, and emits no test.
value is_own_mirror(const planner::spectrum_axis& axis, value middle, const guarded_position& at) {
  value bin = at.position[axis.dimension];
  if (axis.weight > 1) bin = bin / axis.weight;
  if (axis.is_inner) bin = bin % axis.extent;
  return equals(bin, axis.zero) || equals(bin, middle);
}

/// In scalars. What lies before an array in the workspace grows with the batch.
value scratch_start(kernel_scope& scope, const scratch_placement& place,
                    std::int64_t scalar_bytes) {
  if (place.first_byte == 0) return scope.code.integer(0);
  return scope.variable(place.first_byte, {0, planner::max_elements}, scalar_bytes);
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
          ? scratch_start(scope, scope.schedule.scratch[side.index], scalar_bytes)
          : scope.scalar({source_kind::offset, role}, ir::type::index, {0, planner::max_elements}) *
                (side.is_interleaved() ? 2 : 1);
  for (const int part : {0, 1}) {
    const int pointer = scope.pointer({source_kind::array, role, side.split ? part : 0});
    arrays_[part] = scope.code.add_array(
        {ir::type_of(side.element.scalar), pointer, start.id, usage, is_scratch || scope.aligned});
  }
  const int batch = scope.schedule.dynamic_dimension;
  if (!has_variable_stride(side, batch, scope.schedule.frame_dimension >= 0)) return;
  // Two scalars move in one access only if the stride is known to be even. Under a variable
  // window their guards differ anyway.
  const bool is_even = side.strides[batch] % 2 == 0 && (!side.element.is_complex || side.split) &&
                       std::ranges::none_of(side.maps, planner::has_variable_n);
  const std::int64_t unit = is_even ? 2 : 1;
  batch_stride_ = scope.variable(side.strides[batch], {1, planner::max_elements}, unit);
  batch_stride_unit_ = unit;
}

value side_access::n_of(const planner::map& map) const {
  return has_variable_n(map) ? scope_.variable(map.n, {1, most_n(map)})
                             : scope_.code.integer(map.n);
}

side_access side_access::scaling(value scale) const {
  side_access copy = *this;
  copy.scale_ = scale;
  return copy;
}

side_access side_access::prefetching() const {
  side_access copy = *this;
  copy.prefetches_ = true;
  return copy;
}

void side_access::prefetch_run(const guarded_position& at, value elements) const {
  const int arrays = side_.split ? 2 : 1;
  const value bytes = elements * (static_cast<std::int64_t>(size_of(side_.element)) / arrays);
  for (int part = 0; part < arrays; ++part) {
    scope_.code.prefetch_run(arrays_[part], scalar_indices(at)[part], bytes, at.guard);
  }
}

void side_access::discard(const guarded_position& at, value elements) const {
  const value bytes = elements * static_cast<std::int64_t>(size_of(side_.element));
  scope_.code.discard(arrays_[0], scalar_indices(at)[0], bytes, at.guard);
}

side_access::moved_element side_access::follow(const planner::map& map,
                                               const guarded_position& at) const {
  const value p = at.position[map.axis];
  const std::int64_t n = map.n;
  const value one = scope_.real(1), zero = scope_.real(0);
  const auto integer = [&](std::int64_t number) { return scope_.code.integer(number); };
  const auto move = [&](value to) { return moved_element{at.moved(map.axis, to), {one, zero}}; };
  switch (map.kind) {
    case window: {
      moved_element inside = move(p - map.a);
      inside.next = inside.next.only_if(!(p < map.a) && p < n_of(map) + map.a);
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
    case rotate: return move(p + select(p < n - map.a, integer(map.a), integer(map.a - n)));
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
    case halves:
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
    case halves: return {next(at).re, next(at.moved(map.axis, p + map.n)).re};
    case cosine_bins: {
      const complex_value pair{next(at).re,
                               -next(at.moved(map.axis, map.n - p).only_if(!equals(p, 0))).re};
      return pair * conj(scope_.root(p, 1, 0, 4 * map.n, at.guard));
    }
    case halfcomplex:
      return {next(at).re, next(at.moved(map.axis, map.n - p).only_if(has_mirror(p, map.n))).re};
    case hermitian: {
      const value n = n_of(map), direct = p * 2 < n + 1;
      const complex_value bin = next(at.moved(map.axis, select(direct, p, n - p)));
      const value has_imaginary =
          !equals(p, 0) &&
          !(has_variable_n(map) ? equals(p * 2, n) : equals(p, map.n % 2 == 0 ? map.n / 2 : -1));
      return {bin.re, select(has_imaginary, select(direct, bin.im, -bin.im), scope_.real(0))};
    }
    case hartley: throw std::logic_error("a load cannot have a Hartley map");
    case window:
    case join:
    case reverse:
    case rotate:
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
    case halves: next(at, {v.re, zero}); return next(at.moved(map.axis, p + map.n), {v.im, zero});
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
    case rotate:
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

std::array<value, 2> side_access::scalar_indices(const guarded_position& at) const {
  value index = shift_;
  for (int d = 0; d < std::ssize(side_.strides); ++d) {
    if (at.position[d].is(0)) continue;
    index = batch_stride_ && d == scope_.schedule.dynamic_dimension
                ? add_multiple(index, at.position[d] * *batch_stride_, batch_stride_unit_)
                : add_multiple(index, at.position[d], side_.strides[d]);
  }
  if (!side_.is_interleaved()) return {index, index};
  index = index * 2;
  if (side_.part_dimension >= 0) index = index + at.position[side_.part_dimension];
  return {index, index + 1};
}

complex_value side_access::read_memory(const guarded_position& at) const {
  ir::builder& code = scope_.code;
  const complex_value zero{scope_.real(0), scope_.real(0)};
  const std::array<value, 2> indices = scalar_indices(at);
  if (side_.role == array_role::table) {
    const planner::chirp_table table = scope_.schedule.chirps[side_.index];
    return scope_.lookup(
        {"long spectrum", {table.n, table.padded, table.rows}},
        [table](const table_writer& out) {
          math::chirp_spectrum_by_rows(out.chirps.of(table.n), table.padded, table.rows,
                                       [&](std::int64_t row, const math::table& bins) {
                                         out.write(row * std::ssize(bins), bins);
                                       });
        },
        indices[0] / 2, at.guard);
  }
  if (prefetches_) {
    code.prefetch(arrays_[0], indices[0], at.guard);
    if (side_.split) code.prefetch(arrays_[1], indices[1], at.guard);
    return zero;
  }
  const ir::type wanted =
      side_.callback ? ir::type_of(side_.callback->from.scalar) : scope_.precision;
  const auto part = [&](int which) {
    return code.convert(code.load(arrays_[which], indices[which], at.guard), wanted);
  };
  complex_value v{part(0), side_.element.is_complex ? part(1) : zero.im};
  if (!side_.callback) return v;
  v = trace_callback(scope_, *side_.callback, source_kind::load_parameter, v, at.position,
                     at.guard);
  return select(at.guard, {v.re, side_.callback->to.is_complex ? v.im : zero.im}, zero);
}

void side_access::write_memory(const guarded_position& at, complex_value v) const {
  if (scale_) v = scaled(v, *scale_);
  value is_real = scope_.code.boolean(!side_.spectrum_axes.empty());
  for (const planner::spectrum_axis& axis : side_.spectrum_axes) {
    // The middle bin follows the length, and whether a window keeps that bin.
    const auto bound = std::ranges::find_if(side_.maps, [&](const planner::map& map) {
      return has_variable_n(map) && map.axis == axis.dimension;
    });
    const value middle = bound == side_.maps.end()
                             ? scope_.code.integer(axis.middle)
                             : scope_.variable(axis.middle, {0, most_n(*bound)});
    is_real = is_real && is_own_mirror(axis, middle, at);
  }
  v.im = select(is_real, scope_.real(0), v.im);
  if (side_.callback) {
    v = trace_callback(scope_, *side_.callback, source_kind::store_parameter, v, at.position,
                       at.guard);
  }
  const std::array<value, 2> indices = scalar_indices(at);
  for (int part = 0; part < (side_.element.is_complex ? 2 : 1); ++part) {
    const value scalar =
        scope_.code.convert(part == 0 ? v.re : v.im, ir::type_of(side_.element.scalar));
    scope_.code.store(arrays_[part], indices[part], scalar, at.guard);
  }
}

}  // namespace tilefft::gpu
