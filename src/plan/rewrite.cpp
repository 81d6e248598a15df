#include "plan/rewrite.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

#include "math/factor.hpp"
#include "plan/layout.hpp"

namespace tilefft::planner {
namespace {

using enum map_kind;

/// Rows of scratch start on multiples of this many elements, so that tiles take whole cache lines.
constexpr std::int64_t row_alignment = 16;

void prepend(side& way, std::initializer_list<map> maps) {
  way.maps.insert(way.maps.begin(), maps);
}

void replace(program& whole, std::size_t first, std::size_t count, std::vector<pass> with) {
  const auto at = whole.passes.begin() + static_cast<std::ptrdiff_t>(first);
  whole.passes.insert(whole.passes.erase(at, at + static_cast<std::ptrdiff_t>(count)), with.begin(),
                      with.end());
}

shape step_sizes(const side& way) {
  shape steps;
  for (std::size_t d = 0; d < way.strides.size(); ++d) {
    const std::int64_t step = step_size(way, static_cast<int>(d));
    steps.push_back(step == 0 ? max_elements : step);
  }
  return steps;
}

/// A new complex array with these extents, laid out in the order of `like`.
side new_scratch(program& whole, shape extents, const shape& like) {
  int fastest = 0;
  for (int d = 0; d < static_cast<int>(extents.size()); ++d) {
    if (extents[d] > 1 && (extents[fastest] == 1 || like[d] < like[fastest])) fastest = d;
  }
  if (extents[fastest] > 2 * row_alignment) {
    extents[fastest] = math::round_up(extents[fastest], row_alignment);
  }
  whole.scratch.push_back(packed_like({whole.precision, true}, extents, like));
  return scratch_side(whole, static_cast<int>(whole.scratch.size()) - 1);
}

/// The elements that a store writes, as a plain array, if they can hold a pass's results meanwhile.
std::optional<side> as_plain_array(const program& whole, const side& load, side store) {
  const bool is_read = load.role == array_role::input
                           ? whole.in_place && store.role == array_role::output
                           : load.role == store.role && load.index == store.index;
  if (is_read || store.callback || store.element != element_type{whole.precision, true}) return {};
  for (auto m = store.maps.rbegin(); m != store.maps.rend(); ++m) {
    if (is_pointwise(*m)) continue;
    if (m->kind != join) return {};
    store.strides[m->other] = m->b * store.strides[m->axis];
    store.strides[m->axis] *= m->a;
  }
  store.maps.clear();
  store.spectrum_axes.clear();
  return store;
}

/// Cooley and Tukey: with j = j1 n2 + j2 and k = k1 + n1 k2, the transform is one of length n1 from
/// j1 to k1, a product with w(k1 j2, n), and one of length n2 from j2 to k2. The pass's own axis
/// keeps j1 and k1, and a new dimension takes j2 and k2.
///
/// Of a real signal only k1 <= n1 / 2 is computed, and symmetry gives the other bins.
void split(program& whole, std::size_t index, std::int64_t n1) {
  const int other = add_dimension(whole);
  const pass old = whole.passes[index];
  const int axis = old.axes.front();
  const std::int64_t n = old.extents[axis], n2 = n / n1;
  const map samples{join, axis, 0, n2, 1, other}, bins{join, axis, 0, 1, n1, other};
  const map turn{twiddle, axis, n, old.way == direction::forward ? 1 : -1, 0, other};

  pass columns = old;
  columns.extents[axis] = n1;
  columns.extents[other] = n2;
  columns.filter.reset();
  pass rows = columns;
  rows.axes = {other};
  rows.real = false;
  rows.extents[axis] = old.real ? n1 / 2 + 1 : n1;

  const bool rows_first = old.real && old.way == direction::backward;
  side spectrum = old.filter ? *old.filter : rows_first ? old.load : old.store;
  if (old.real) prepend(spectrum, {{hermitian, axis, n, n1}});
  prepend(spectrum, {bins});
  // The middle lies like the spectrum, so that the pass between the two moves whole lines.
  shape order = step_sizes(old.filter ? old.store : spectrum);
  if (old.filter) {
    // A table with no layout yet gets the one in which the rows are contiguous.
    order[other] = order[axis];
    order[old.filter->strides[axis] == 0 ? axis : other] *= 2;
  }
  const std::optional<side> plain =
      old.real || old.filter ? std::nullopt : as_plain_array(whole, old.load, spectrum);
  const side middle = plain ? *plain : new_scratch(whole, rows.extents, order);

  if (rows_first) {
    rows.load = spectrum;
    rows.store = columns.load = middle;
    rows.scale = 1;
    prepend(rows.store, {{twiddle, other, n, turn.a, 0, axis}});
    prepend(columns.store, {samples});
    return replace(whole, index, 1, {rows, columns});
  }
  pass back = columns;
  columns.scale = 1;
  prepend(columns.load, {samples});
  columns.store = rows.load = middle;
  prepend(columns.store, {turn});
  if (!old.filter) {
    rows.store = spectrum;
    return replace(whole, index, 1, {columns, rows});
  }
  rows.filter = spectrum;
  rows.scale = 1;
  rows.store = back.load = middle;
  back.way = direction::backward;
  prepend(back.load, {{twiddle, axis, n, -1, 0, other}});
  prepend(back.store, {samples});
  replace(whole, index, 1, {columns, rows, back});
}

/// Cuts in the order that needs the least scratch: a complex pass can keep its middle in its
/// output.
void split(program& whole, std::size_t index, std::span<const std::int64_t> factors) {
  if (factors.size() < 2) return;
  const pass& step = whole.passes[index];
  if (!step.real && !step.filter) {
    split(whole, index, step.extents[step.axes.front()] / factors.back());
    return split(whole, index, factors.first(factors.size() - 1));
  }
  const bool rows_first = step.real && step.way == direction::backward;
  split(whole, index, factors.front());
  split(whole, rows_first ? index : index + 1, factors.subspan(1));
}

/// The reals become complex numbers, and only half of their spectrum meets memory.
void make_complex(pass& step) {
  if (!std::exchange(step.real, false)) return;
  const int axis = step.axes.front();
  const std::int64_t n = step.extents[axis];
  if (step.way == direction::forward) {
    prepend(step.store, {{window, axis, n / 2 + 1}});
  } else {
    prepend(step.load, {{hermitian, axis, n}});
  }
}

/// See math/prime_tables.hpp. The table of the chirp's spectrum is laid out for the first cut:
/// bin k1 + n1 k2 is its element k1 n2 + k2.
void convolve_with_chirp(program& whole, std::size_t index, const cut& how) {
  pass& step = whole.passes[index];
  make_complex(step);
  const int axis = step.axes.front();
  const std::int64_t n = std::exchange(step.extents[axis], how.padded);
  for (side* way : {&step.load, &step.store}) {
    if (step.way == direction::backward) prepend(*way, {{conjugate, axis}});
    prepend(*way, {{window, axis, n}, {chirp, axis, n}});
  }
  step.way = direction::forward;
  side& table = step.filter.emplace();
  table.role = array_role::table;
  table.index = static_cast<int>(whole.chirps.size());
  table.element = {whole.precision, true};
  table.strides.resize(step.extents.size());
  whole.chirps.push_back({n, how.padded, how.factors.front()});

  split(whole, index, how.factors.front());
  pass& rows = whole.passes[index + 1];
  rows.filter->maps.clear();
  rows.filter->strides[axis] = how.padded / how.factors.front();
  rows.filter->strides[rows.axes.front()] = 1;
  split(whole, index + 1, std::span(how.factors).subspan(1));
}

bool has_packed_length(const pass& step) {
  const std::int64_t n = step.extents[step.axes.front()];
  return n % 2 == 0 && n > 2;
}

/// Windows on one axis commute with a transform along another, so they move to the outside.
void merge(program& whole, std::size_t first, std::size_t count) {
  const std::span<const pass> parts(&whole.passes[first], count);
  pass all = parts.front();
  all.axes.clear();
  all.store = parts.back().store;
  all.scale = 1;
  for (const pass& part : parts) {
    const int axis = part.axes.front();
    if (!is_transformed(all, axis))
      all.axes.insert(part.real ? all.axes.begin() : all.axes.end(), axis);
    all.extents[axis] = part.extents[axis];
    all.real = all.real || part.real;
    all.scale *= part.scale;
    if (part.filter) all.filter = part.filter;
    const auto lift = [](side& outer, const side& inner) {
      outer.maps.insert(outer.maps.begin(), inner.maps.begin(), inner.maps.end());
    };
    if (&part != &parts.front()) lift(all.load, part.load);
    if (&part != &parts.back()) lift(all.store, part.store);
  }
  replace(whole, first, count, {all});
}

}  // namespace

program separate_filters(program whole) {
  for (std::size_t i = 0; i < whole.passes.size(); ++i) {
    const pass& step = whole.passes[i];
    if (!step.filter ||
        math::largest_prime_factor(step.extents[step.axes.front()]) <= largest_filtered_prime) {
      continue;
    }
    const int unit = add_dimension(whole);
    std::vector<pass> three(3, step);
    pass &forward = three[0], &product = three[1], &backward = three[2];
    forward.store = product.load = product.store = backward.load =
        new_scratch(whole, step.extents, step_sizes(step.store));
    forward.filter.reset();
    backward.filter.reset();
    forward.scale = product.scale = 1;
    product.axes = {unit};
    backward.way = direction::backward;
    replace(whole, i, 1, three);
  }
  return whole;
}

bool can_merge(const program& whole, std::size_t first, std::size_t count) {
  if (first + count > whole.passes.size()) return false;
  const std::span<const pass> parts(&whole.passes[first], count);
  if (whole.rearranges && parts.front().load.role == array_role::input &&
      parts.back().store.role == array_role::output) {
    return false;
  }
  const auto commutes = [](const side& way) {
    return way.element.is_complex &&
           std::ranges::all_of(way.maps, [](const map& m) { return m.kind == window; });
  };
  // A product merges only with the transforms that lead up to it and those that undo them.
  const bool filtered =
      std::ranges::any_of(parts, [](const pass& p) { return p.filter.has_value(); });
  if (filtered && (count % 2 == 0 || !parts[count / 2].filter)) return false;
  for (std::size_t i = 0; i < count; ++i) {
    const pass& part = parts[i];
    const bool fits = filtered
                          ? !part.real && part.axes == parts[count - 1 - i].axes
                          : part.way == parts[0].way && (!part.real || has_packed_length(part));
    if (!fits || (i > 0 && !commutes(part.load)) || (i + 1 < count && !commutes(part.store))) {
      return false;
    }
  }
  return true;
}

std::size_t apply(const cut& how, program& whole, std::size_t first) {
  const std::size_t others = whole.passes.size() - how.passes;
  if (how.passes > 1) {
    merge(whole, first, how.passes);
  } else if (how.padded > 0) {
    convolve_with_chirp(whole, first, how);
  } else {
    split(whole, first, how.factors);
  }
  const std::size_t count = whole.passes.size() - others;
  for (pass& step : std::span(&whole.passes[first], count)) {
    if (!has_packed_length(step)) make_complex(step);
  }
  return count;
}

}  // namespace tilefft::planner
