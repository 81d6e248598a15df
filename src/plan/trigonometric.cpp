#include "plan/trigonometric.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace tilefft::planner {
namespace {

using enum map_kind;

/// Appends maps on the axis of one pass.
struct recipe {
  pass& step;
  int axis;
  std::int64_t n;

  void load(map_kind kind) const { step.load.maps.push_back({kind, axis, n}); }
  void store(map_kind kind) const { step.store.maps.push_back({kind, axis, n}); }
  void turn(side& way, std::int64_t a, std::int64_t b, std::int64_t order) const {
    way.maps.push_back({phase, axis, order, a, b});
  }
  void weigh(side& way, std::int64_t position, double factor) const {
    way.maps.push_back({weigh_one, axis, n, position, 0, -1, factor});
  }
};

constexpr double root_two = std::numbers::sqrt2;

/// The real parts of the transform of the even extension.
void cosine_1(const recipe& r, bool orthonormal) {
  r.step.extents[r.axis] = 2 * r.n - 2;
  r.step.real = true;
  r.load(mirror_even);
  if (!orthonormal) return;
  for (const std::int64_t end : {std::int64_t{0}, r.n - 1}) {
    r.weigh(r.step.load, end, root_two);
    r.weigh(r.step.store, end, 1 / root_two);
  }
}

/// Minus the imaginary parts of bins 1 to n of the transform of the odd extension.
void sine_1(const recipe& r) {
  r.step.extents[r.axis] = 2 * r.n + 2;
  r.step.real = true;
  r.load(mirror_odd);
  r.step.store.maps.push_back({window, r.axis, r.n, 1});
  r.turn(r.step.store, 0, 3, 4);
}

/// Makhoul: with V the transform of the even samples followed by the odd ones backwards,
/// y[k] - i y[n - k] = 2 w(k, 4n) V[k].
void cosine_2(const recipe& r, bool orthonormal) {
  r.step.real = true;
  r.step.scale *= 2;
  r.load(even_then_odd);
  r.store(cosine_bins);
  if (orthonormal) r.weigh(r.step.store, 0, 1 / root_two);
}

/// The steps of cosine_2, undone in reverse order.
void cosine_3(const recipe& r, bool orthonormal) {
  r.step.real = true;
  r.step.way = direction::backward;
  r.load(cosine_bins);
  r.store(even_then_odd);
  if (orthonormal) r.weigh(r.step.load, 0, root_two);
}

/// For an even n, y[2k] - i y[n - 1 - 2k] is 2 w(k, 2n) times the half-length transform of
/// (x[2j] + i x[n - 1 - 2j]) w(4j + 1, 8n). For an odd n, Makhoul's order with the odd samples
/// negated gives y[k] as the real part of 2 w(2k + 1, 8n) times the transform of v[j] w(j, 2n).
void cosine_4(const recipe& r) {
  r.step.scale *= 2;
  if (r.n % 2 == 0) {
    r.step.extents[r.axis] = r.n / 2;
    r.turn(r.step.load, 4, 1, 8 * r.n);
    r.load(fold);
    r.turn(r.step.store, 1, 0, 2 * r.n);
    r.store(fold);
  } else {
    r.turn(r.step.load, 1, 0, 2 * r.n);
    r.load(even_then_odd);
    r.load(alternate);
    r.turn(r.step.store, 2, 1, 8 * r.n);
  }
}

/// The bins of a real transform, packed in n reals. In the orthogonal matrix, the bins that have an
/// imaginary part count twice, since each stands for its mirror image too.
void packed_spectrum(const recipe& r, direction way, bool orthonormal) {
  const bool forward = way == direction::forward;
  side& bins = forward ? r.step.store : r.step.load;
  r.step.real = true;
  r.step.way = way;
  bins.maps.push_back({halfcomplex, r.axis, r.n});
  if (!orthonormal) return;
  const double weight = forward ? root_two : 1 / root_two;
  r.step.scale *= weight;
  r.weigh(bins, 0, 1 / weight);
  if (r.n % 2 == 0) r.weigh(bins, r.n / 2, 1 / weight);
}

}  // namespace

trigonometric_kind inverse_of(trigonometric_kind kind) {
  using enum trigonometric_kind;
  for (const auto& [one, other] :
       {std::pair{dct2, dct3}, {dst2, dst3}, {to_halfcomplex, from_halfcomplex}}) {
    if (kind == one || kind == other) return kind == one ? other : one;
  }
  return kind;
}

double round_trip_gain(trigonometric_kind kind, double n) {
  using enum trigonometric_kind;
  if (kind == to_halfcomplex || kind == from_halfcomplex || kind == hartley) return n;
  return 2 * (kind == dct1 ? n - 1 : kind == dst1 ? n + 1 : n);
}

void make_trigonometric(pass& step, trigonometric_kind kind, bool orthonormal) {
  using enum trigonometric_kind;
  const int axis = step.axes.front();
  const recipe r{step, axis, step.extents[axis]};
  step.way = direction::forward;
  switch (kind) {
    case dct1: cosine_1(r, orthonormal); break;
    case dst1: sine_1(r); break;
    case dct2:
    case dst2: cosine_2(r, orthonormal); break;
    case dct3:
    case dst3: cosine_3(r, orthonormal); break;
    case dct4:
    case dst4: cosine_4(r); break;
    case to_halfcomplex: packed_spectrum(r, direction::forward, orthonormal); break;
    case from_halfcomplex: packed_spectrum(r, direction::backward, orthonormal); break;
    case hartley:
      step.real = true;
      r.store(map_kind::hartley);
      break;
  }
  // A sine transform is the cosine one with one side reversed, and alternate signs on the other.
  if (kind == dst2) {
    r.load(alternate);
    r.store(reverse);
  } else if (kind == dst3 || kind == dst4) {
    r.load(reverse);
    r.store(alternate);
  }
  if (orthonormal) step.scale /= std::sqrt(round_trip_gain(kind, static_cast<double>(r.n)));
}

}  // namespace tilefft::planner
