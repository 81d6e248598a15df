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

/// Whether a bin is its own mirror image on this axis. Ranges settle that for most of a thread's.
value is_own_mirror(const planner::spectrum_axis& axis, const place& at) {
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

place place::moved(int axis, value to) const {
  place next = *this;
  next.position[axis] = to;
  return next;
}

place place::only_if(value condition) const { return {position, guard && condition, chain_steps}; }

side_access::side_access(kernel_scope& scope, const planner::side& way, ir::usage usage,
                         value shift)
    : scope_(scope), way_(way), shift_(shift) {
  if (way.role == array_role::table) return;
  const int role = static_cast<int>(way.role);
  const bool is_scratch = way.role == array_role::scratch;
  const auto scalar_bytes = static_cast<std::int64_t>(size_of(way.element.scalar));
  const value start =
      is_scratch
          ? scope.code.integer(scope.plan.scratch[way.index].first_byte / scalar_bytes)
          : scope.scalar({source_kind::offset, role}, ir::type::index, {0, planner::max_elements}) *
                (way.element.is_complex && !way.split ? 2 : 1);
  for (const int part : {0, 1}) {
    const int pointer = scope.pointer({source_kind::array, role, way.split ? part : 0});
    arrays_[part] = scope.code.add_array(
        {ir::type_of(way.element.scalar), pointer, start.id, usage, is_scratch || scope.aligned});
  }
}

side_access side_access::prefetching() const {
  side_access copy = *this;
  copy.prefetches_ = true;
  return copy;
}

side_access::step side_access::follow(const planner::map& m, const place& at) const {
  const value p = at.position[m.axis];
  const std::int64_t n = m.n;
  const value one = scope_.real(1), zero = scope_.real(0);
  const auto move = [&](value to) { return step{at.moved(m.axis, to), {one, zero}}; };
  switch (m.kind) {
    case window: {
      step inside = move(p - m.a);
      inside.next = inside.next.only_if(!(p < m.a) && p < m.a + n);
      return inside;
    }
    case join: {
      step joined = move(p * m.a + at.position[m.other] * m.b);
      joined.next.position[m.other] = scope_.code.integer(0);
      shape& steps = joined.next.chain_steps;
      steps[m.axis] = steps[m.axis] * m.a + std::exchange(steps[m.other], 0) * m.b;
      return joined;
    }
    case reverse: return move(n - 1 - p);
    case negate_index: return move(select(equals(p, 0), p, n - p));
    case even_then_odd: return move(select(p * 2 < n, p * 2, 2 * n - 1 - p * 2));
    case mirror_even: return move(select(p < n, p, 2 * n - 2 - p));
    case mirror_odd: {
      const value rising = p < n + 1;
      return {at.moved(m.axis, select(rising, p - 1, 2 * n + 1 - p))
                  .only_if(!equals(p, 0) && !equals(p, n + 1)),
              {select(rising, one, -one), zero}};
    }
    case alternate: return {at, {select(equals(p % 2, 0), one, -one), zero}};
    case weigh_one: return {at, {select(equals(p, m.a), scope_.real(m.factor), one), zero}};
    case phase: return {at, scope_.root(p, m.a, m.b, n, at.guard)};
    case twiddle: {
      const complex_value w =
          scope_.root_of_product(p, at.position[m.other], n, at.chain_steps[m.axis]);
      return {at, m.a > 0 ? w : conj(w)};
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

complex_value side_access::read(std::size_t first_map, const place& at) const {
  if (at.guard.is(0)) return {scope_.real(0), scope_.real(0)};
  if (first_map == way_.maps.size()) return read_memory(at);
  const planner::map& m = way_.maps[first_map];
  const value p = at.position[m.axis];
  const auto next = [&](const place& there) { return read(first_map + 1, there); };
  switch (m.kind) {
    case conjugate: return conj(next(at));
    case fold:
      return {next(at.moved(m.axis, p * 2)).re, next(at.moved(m.axis, m.n - 1 - p * 2)).re};
    case cosine_bins: {
      const complex_value pair{next(at).re,
                               -next(at.moved(m.axis, m.n - p).only_if(!equals(p, 0))).re};
      return pair * conj(scope_.root(p, 1, 0, 4 * m.n, at.guard));
    }
    case halfcomplex:
      return {next(at).re, next(at.moved(m.axis, m.n - p).only_if(has_mirror(p, m.n))).re};
    case hermitian: {
      const value direct = p * 2 < m.n + 1;
      const complex_value bin = next(at.moved(m.axis, select(direct, p, m.n - p)));
      const value has_imaginary = !equals(p, 0) && !equals(p, m.n % 2 == 0 ? m.n / 2 : -1);
      return {bin.re, select(has_imaginary, select(direct, bin.im, -bin.im), scope_.real(0))};
    }
    default: {
      const step taken = follow(m, at);
      return next(taken.next) * taken.factor;
    }
  }
}

void side_access::write(std::size_t first_map, const place& at, complex_value v) const {
  if (at.guard.is(0)) return;
  if (first_map == way_.maps.size()) return write_memory(at, v);
  const planner::map& m = way_.maps[first_map];
  const value p = at.position[m.axis], zero = scope_.real(0);
  const auto next = [&](const place& there, complex_value u) { write(first_map + 1, there, u); };
  switch (m.kind) {
    case conjugate: return next(at, conj(v));
    case fold:
      next(at.moved(m.axis, p * 2), {v.re, zero});
      return next(at.moved(m.axis, m.n - 1 - p * 2), {-v.im, zero});
    case cosine_bins: {
      const complex_value u = v * scope_.root(p, 1, 0, 4 * m.n, at.guard);
      next(at, {u.re, zero});
      return next(at.moved(m.axis, m.n - p).only_if(has_mirror(p, m.n)), {-u.im, zero});
    }
    case halfcomplex:
      next(at, {v.re, zero});
      return next(at.moved(m.axis, m.n - p).only_if(has_mirror(p, m.n)), {v.im, zero});
    case hartley:
      next(at, {v.re - v.im, zero});
      return next(at.moved(m.axis, m.n - p).only_if(has_mirror(p, m.n)), {v.re + v.im, zero});
    case hermitian: {
      const value direct = p * 2 < m.n + 1;
      const value has_twin = equals(p % (m.a % 2 == 0 ? m.a / 2 : m.a), 0);
      return next(at.moved(m.axis, select(direct, p, m.n - p)).only_if(!(!direct && has_twin)),
                  {v.re, select(direct, v.im, -v.im)});
    }
    default: {
      const step taken = follow(m, at);
      return next(taken.next, v * taken.factor);
    }
  }
}

value side_access::scalar_index(const place& at, int part) const {
  value index = shift_;
  for (std::size_t d = 0; d < way_.strides.size(); ++d) {
    index = index + at.position[d] * way_.strides[d];
  }
  return way_.element.is_complex && !way_.split ? index * 2 + part : index;
}

complex_value side_access::read_memory(const place& at) const {
  ir::builder& code = scope_.code;
  const complex_value zero{scope_.real(0), scope_.real(0)};
  if (way_.role == array_role::table) {
    const planner::chirp_table table = scope_.plan.chirps[way_.index];
    return scope_.lookup(
        {"long spectrum", {table.n, table.padded, table.rows}},
        [table](std::int64_t /*count*/) { return transposed_spectrum(table); },
        scalar_index(at, 0) / 2, at.guard);
  }
  if (prefetches_) {
    code.prefetch(arrays_[0], scalar_index(at, 0), at.guard);
    if (way_.split) code.prefetch(arrays_[1], scalar_index(at, 1), at.guard);
    return zero;
  }
  const ir::type wanted =
      way_.callback ? ir::type_of(way_.callback->from.scalar) : scope_.precision;
  const auto part = [&](int which) {
    return code.convert(code.load(arrays_[which], scalar_index(at, which), at.guard), wanted);
  };
  complex_value v{part(0), way_.element.is_complex ? part(1) : zero.im};
  if (!way_.callback) return v;
  v = trace_callback(scope_, *way_.callback, source_kind::load_parameter, v, at.position, at.guard);
  return select(at.guard, {v.re, way_.callback->to.is_complex ? v.im : zero.im}, zero);
}

void side_access::write_memory(const place& at, complex_value v) const {
  value is_real = scope_.code.boolean(!way_.spectrum_axes.empty());
  for (const planner::spectrum_axis& axis : way_.spectrum_axes) {
    is_real = is_real && is_own_mirror(axis, at);
  }
  v.im = select(is_real, scope_.real(0), v.im);
  if (way_.callback) {
    v = trace_callback(scope_, *way_.callback, source_kind::store_parameter, v, at.position,
                       at.guard);
  }
  for (int part = 0; part < (way_.element.is_complex ? 2 : 1); ++part) {
    const value scalar =
        scope_.code.convert(part == 0 ? v.re : v.im, ir::type_of(way_.element.scalar));
    scope_.code.store(arrays_[part], scalar_index(at, part), scalar, at.guard);
  }
}

}  // namespace tilefft::gpu
