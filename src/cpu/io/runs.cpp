#include "cpu/io/runs.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <tilefft/error.hpp>

#include "math/factor.hpp"

namespace tilefft::cpu {
namespace {

using planner::map;
using enum planner::map_kind;

/// Past every index.
constexpr std::int64_t beyond = std::int64_t{1} << 61;

/// Index p becomes a * p + b.
run moved(run r, std::int64_t a, std::int64_t b) {
  r.index = a * r.index + b;
  r.step *= a;
  return r;
}

run weighted(run r, math::complex<double> factor) {
  r.weight = r.weight * factor;
  return r;
}

run as_second(run r) {
  r.second = true;
  return r;
}

/// Takes runs through one more map, towards memory. A load is factor * C(next), and a store hands
/// on factor * C(value), where C may conjugate.
struct tracer {
  bool load;

  /// Times w(a * p + b, n) at index p.
  [[nodiscard]] run turned(run r, std::int64_t a, std::int64_t b, std::int64_t n) const {
    const std::int64_t unit = (load && r.conjugate ? -r.order : r.order) / n;
    r.turn = (r.turn + math::multiply_mod(a * r.index + b, unit, r.order)) % r.order;
    r.turn_step = (r.turn_step + math::multiply_mod(a * r.step, unit, r.order)) % r.order;
    return r;
  }

  [[nodiscard]] run flipped(run r) const {
    r.conjugate = !r.conjugate;
    if (load) return r;
    r.weight = conj(r.weight);
    r.turn = (r.order - r.turn) % r.order;
    r.turn_step = (r.order - r.turn_step) % r.order;
    return r;
  }

  /// In a store, -im u is re(i u); and i is w(3, 4).
  [[nodiscard]] std::vector<run> follow(const map& m, const run& r) const {
    const std::int64_t n = m.n;
    const auto below = [&](std::int64_t p) { return r.within(-beyond, p); };
    const auto from = [&](std::int64_t p) { return r.within(p, beyond); };
    switch (m.kind) {
      case window: return {moved(r.within(m.a, m.a + n), 1, -m.a)};
      case reverse: return {moved(r, -1, n - 1)};
      case even_then_odd:
        return {moved(below((n + 1) / 2), 2, 0), moved(from((n + 1) / 2), -2, 2 * n - 1)};
      case mirror_even: return {below(n), moved(from(n), -1, 2 * n - 2)};
      case mirror_odd:
        return {moved(r.within(1, n + 1), 1, -1),
                moved(turned(from(n + 2), 0, 1, 2), -1, 2 * n + 1)};
      case alternate: return {turned(r, 1, 0, 2)};
      case weigh_one: {
        run one = r.within(m.a, m.a + 1);
        one.weight = scaled(one.weight, m.factor);
        return {below(m.a), one, from(m.a + 1)};
      }
      case phase: return {turned(r, m.a, m.b, n)};
      case conjugate: return {flipped(r)};
      case hermitian: return {below(n / 2 + 1), moved(flipped(from(n / 2 + 1)), -1, n)};
      case fold: return {moved(r, 2, 0), as_second(moved(turned(r, 0, 3, 4), -2, n - 1))};
      case cosine_bins: {
        const run first = turned(r, load ? -1 : 1, 0, 4 * n);
        const run paired = first.within(1, load ? beyond : (n + 1) / 2);
        return {first, as_second(moved(turned(paired, 0, load ? 1 : 3, 4), -1, n))};
      }
      case halfcomplex:
        return {r, as_second(moved(turned(r.within(1, (n + 1) / 2), 0, load ? 3 : 1, 4), -1, n))};
      case hartley:  // The real part of (1 + i) v is re v - im v.
        return {weighted(r, {1, 1}),
                as_second(moved(weighted(r.within(1, (n + 1) / 2), {1, -1}), -1, n))};
      case join:
      case negate_index:
      case twiddle:
      case chirp: break;
    }
    throw unsupported_configuration("the CPU back end was given a map that it lacks");
  }
};

}  // namespace

run run::part(std::int64_t skipped, std::int64_t taken) const {
  run r = *this;
  r.position += skipped;
  r.count = taken;
  r.index += skipped * step;
  if (turn_step != 0) r.turn = (turn + math::multiply_mod(skipped, turn_step, order)) % order;
  return r;
}

run run::within(std::int64_t low, std::int64_t high) const {
  const auto steps_to = [&](std::int64_t distance) {
    return std::clamp<std::int64_t>(math::ceil_div(distance, std::abs(step)), 0, count);
  };
  const std::int64_t begin = steps_to(step > 0 ? low - index : index - high + 1);
  const std::int64_t end = steps_to(step > 0 ? high - index : index - low + 1);
  return part(begin, std::max<std::int64_t>(end - begin, 0));
}

std::vector<run> make_runs(std::span<const map> maps, bool load, std::int64_t n) {
  run whole{.count = n, .order = 4};
  for (const map& m : maps) {
    if (m.kind == phase) whole.order = std::lcm(whole.order, m.n);
    if (m.kind == cosine_bins) whole.order = std::lcm(whole.order, 4 * m.n);
  }
  std::vector<run> runs{whole};
  for (const map& m : maps) {
    std::vector<run> next;
    for (const run& r : runs) {
      for (const run& piece : tracer{load}.follow(m, r)) {
        if (piece.count > 0) next.push_back(piece);
      }
    }
    runs = std::move(next);
  }
  std::stable_partition(runs.begin(), runs.end(), [](const run& r) { return !r.second; });
  return runs;
}

}  // namespace tilefft::cpu
