#include "cpu/runs.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <tilefft/error.hpp>

#include "math/roots.hpp"

namespace tilefft::cpu {
namespace {

using planner::map;
using enum planner::map_kind;
using factor = math::complex<double>;

/// One element of memory that a position reaches, as far as the maps so far say.
struct term {
  bool live = false;
  std::int64_t index = 0;
  factor weight{1, 0};
  bool conjugate = false;
};

/// Follows one position after another through the maps.
class tracer {
 public:
  tracer(std::span<const map> maps, bool load) : maps_(maps), load_(load) {
    for (const map& m : maps) {
      roots_.emplace_back(m.kind == phase ? m.n : m.kind == cosine_bins ? 4 * m.n : 1);
    }
  }

  [[nodiscard]] std::array<term, 2> trace(std::int64_t position) const {
    std::array<term, 2> terms{{{true, position}, {}}};
    for (std::size_t i = 0; i < maps_.size(); ++i) {
      if (maps_[i].kind == fold || maps_[i].kind == cosine_bins) {
        fork(maps_[i], roots_[i], terms);
        continue;
      }
      for (term& t : terms) {
        if (t.live) follow(maps_[i], roots_[i], t);
      }
    }
    return terms;
  }

 private:
  // A load is weight * C(next), and a store hands on weight * C(value), where C may conjugate.

  void multiply(term& t, factor by) const {
    t.weight = t.weight * (load_ && t.conjugate ? conj(by) : by);
  }

  void flip(term& t) const {
    t.conjugate = !t.conjugate;
    if (!load_) t.weight = conj(t.weight);
  }

  /// The maps that give a position two real elements. In a store, -im u is re(i u).
  void fork(const map& m, const math::root_table& roots, std::array<term, 2>& terms) const {
    auto& [first, second] = terms;
    const std::int64_t p = first.index;
    if (m.kind == cosine_bins)
      multiply(first, load_ ? conj(roots.at<double>(p)) : roots.at<double>(p));
    second = first;
    multiply(second, {0, m.kind == cosine_bins && load_ ? -1.0 : 1.0});
    if (m.kind == fold) {
      first.index = 2 * p;
      second.index = m.n - 1 - 2 * p;
    } else {
      second.index = m.n - p;
      second.live = first.live && p > 0 && (load_ || 2 * p < m.n);
    }
  }

  void follow(const map& m, const math::root_table& roots, term& t) const {
    const std::int64_t p = t.index, n = m.n;
    switch (m.kind) {
      case window:
        t.index = p - m.a;
        t.live = t.index >= 0 && t.index < n;
        break;
      case reverse: t.index = n - 1 - p; break;
      case even_then_odd: t.index = 2 * p < n ? 2 * p : 2 * n - 1 - 2 * p; break;
      case mirror_even: t.index = p < n ? p : 2 * n - 2 - p; break;
      case mirror_odd:
        t.live = p != 0 && p != n + 1;
        t.index = p <= n ? p - 1 : 2 * n + 1 - p;
        multiply(t, {p <= n ? 1.0 : -1.0, 0});
        break;
      case alternate: multiply(t, {p % 2 == 0 ? 1.0 : -1.0, 0}); break;
      case weigh_one: multiply(t, {p == m.a ? m.factor : 1, 0}); break;
      case phase: multiply(t, roots.at<double>(m.a * p + m.b)); break;
      case conjugate: flip(t); break;
      case hermitian:
        if (2 * p > n) {
          t.index = n - p;
          flip(t);
        }
        break;
      default: throw unsupported_configuration("the CPU back end was given a map that it lacks");
    }
  }

  std::span<const map> maps_;
  bool load_;
  std::vector<math::root_table> roots_;
};

/// Adds a position to the last run, or starts a run with it.
void extend(std::vector<run>& runs, std::int64_t position, const term& t, bool second) {
  const auto continues = [&](const run& last) {
    return last.position + last.count == position && last.conjugate == t.conjugate &&
           (last.count == 1 || last.index + last.count * last.step == t.index);
  };
  if (runs.empty() || !continues(runs.back())) {
    runs.push_back({position, 0, t.index, 1, t.conjugate, second});
  }
  run& last = runs.back();
  if (last.count == 1) last.step = t.index - last.index;
  if (!last.factors.empty() || t.weight.re != 1 || t.weight.im != 0) {
    last.factors.resize(last.count, {1, 0});
    last.factors.push_back(t.weight);
  }
  ++last.count;
}

std::vector<run> make_runs(std::span<const map> maps, std::int64_t n, bool load) {
  if (maps.empty()) return {{0, n}};
  const tracer path(maps, load);
  std::vector<run> firsts, seconds;
  for (std::int64_t position = 0; position < n; ++position) {
    const auto [first, second] = path.trace(position);
    if (first.live) extend(firsts, position, first, false);
    if (second.live) extend(seconds, position, second, true);
  }
  std::move(seconds.begin(), seconds.end(), std::back_inserter(firsts));
  return firsts;
}

}  // namespace

std::vector<run> load_runs(std::span<const map> maps, std::int64_t n) {
  return make_runs(maps, n, true);
}

std::vector<run> store_runs(std::span<const map> maps, std::int64_t n) {
  return make_runs(maps, n, false);
}

}  // namespace tilefft::cpu
