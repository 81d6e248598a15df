#pragma once

// Forward transforms of a fixed, small length, written once for every kind of value.
// All loops have constant bounds: unrolled, they leave straight-line code on registers.

#include <array>
#include <numeric>

#include "math/complex.hpp"
#include "math/roots.hpp"

#define TILEFFT_UNROLL _Pragma("GCC unroll 64")

namespace tilefft::math {

template <int N, class Real, class V>
TILEFFT_INLINE void butterfly(complex<V>* x);

namespace butterflies {

/// A root of unity, and the smaller of its parts over the larger.
template <class Real>
struct constant_root {
  Real re, im, slope;
  bool mostly_real;
};

template <int N, class Real>
inline constexpr std::array<constant_root<Real>, N> roots = [] {
  std::array<constant_root<Real>, N> table{};
  for (int k = 0; k < N; ++k) {
    const complex<long double> w = root(k, N);
    const bool mostly_real = w.re * w.re >= w.im * w.im;
    table[k] = {static_cast<Real>(w.re), static_cast<Real>(w.im),
                static_cast<Real>(mostly_real ? w.im / w.re : w.re / w.im), mostly_real};
  }
  return table;
}();

/// a * exp(-2 pi i k / N). The larger part of the root is factored out, so that the compiler can
/// fuse the last multiplication into the additions that follow.
template <int N, class Real, class V>
TILEFFT_INLINE complex<V> rotate(const complex<V>& a, int k) {
  if (k == 0) return a;
  if (4 * k == N) return {a.im, -a.re};
  if (2 * k == N) return {-a.re, -a.im};
  if (4 * k == 3 * N) return times_i(a);
  const constant_root<Real> w = roots<N, Real>[k];
  return w.mostly_real ? scaled(a + scaled(times_i(a), w.slope), w.re)
                       : scaled(times_i(a) + scaled(a, w.slope), w.im);
}

/// The factor to split off: a whole prime power where n has several primes, since that split needs
/// no twiddles. n itself where it is prime.
constexpr int first_factor(int n) {
  int prime = 2;
  while (n % prime != 0) ++prime;
  int power = prime;
  while (n % (power * prime) == 0) power *= prime;
  if (power < n) return power;
  return n % 4 == 0 && n > 4 ? 4 : prime;
}

/// Outputs k and N - k share their sums over cosines and over sines.
template <int N, class Real, class V>
TILEFFT_INLINE void odd_prime(complex<V>* x) {
  constexpr int half = N / 2;
  std::array<complex<V>, half> sum, difference;
  const complex<V> first = x[0];
  TILEFFT_UNROLL
  for (int j = 0; j < half; ++j) {
    sum[j] = x[j + 1] + x[N - 1 - j];
    difference[j] = x[j + 1] - x[N - 1 - j];
    x[0] = x[0] + sum[j];
  }
  TILEFFT_UNROLL
  for (int k = 1; k <= half; ++k) {
    complex<V> even = first + scaled(sum[0], roots<N, Real>[k].re);
    complex<V> odd = scaled(difference[0], roots<N, Real>[k].im);
    TILEFFT_UNROLL
    for (int j = 1; j < half; ++j) {
      even = even + scaled(sum[j], roots<N, Real>[(j + 1) * k % N].re);
      odd = odd + scaled(difference[j], roots<N, Real>[(j + 1) * k % N].im);
    }
    x[k] = even + times_i(odd);
    x[N - k] = even - times_i(odd);
  }
}

/// The multiple of `other` that is 1 modulo `factor`.
constexpr int remainder_weight(int factor, int other) {
  int weight = other;
  while (weight % factor != 1) weight += other;
  return weight;
}

/// P transforms of length Q, then Q of length P. Coprime factors use the index maps of Good and
/// Thomas; others use those of Cooley and Tukey, with twiddles between the two rounds.
template <int P, int Q, class Real, class V>
TILEFFT_INLINE void composite(complex<V>* x) {
  constexpr int n = P * Q;
  constexpr bool coprime = std::gcd(P, Q) == 1;
  constexpr int row_weight = coprime ? remainder_weight(P, Q) : Q;
  constexpr int column_weight = coprime ? remainder_weight(Q, P) : 1;
  std::array<std::array<complex<V>, Q>, P> rows;
  TILEFFT_UNROLL
  for (int p = 0; p < P; ++p) {
    TILEFFT_UNROLL
    for (int q = 0; q < Q; ++q) rows[p][q] = x[(p * (coprime ? Q : 1) + q * P) % n];
    butterfly<Q, Real>(rows[p].data());
  }
  TILEFFT_UNROLL
  for (int q = 0; q < Q; ++q) {
    std::array<complex<V>, P> column;
    TILEFFT_UNROLL
    for (int p = 0; p < P; ++p) column[p] = rotate<n, Real>(rows[p][q], coprime ? 0 : p * q);
    butterfly<P, Real>(column.data());
    TILEFFT_UNROLL
    for (int p = 0; p < P; ++p) x[(p * row_weight + q * column_weight) % n] = column[p];
  }
}

}  // namespace butterflies

/// Replaces x[0..N) with its forward transform. Real is the type of the constants.
template <int N, class Real, class V>
TILEFFT_INLINE void butterfly(complex<V>* x) {
  if constexpr (N == 2) {
    const complex<V> first = x[0];
    x[0] = first + x[1];
    x[1] = first - x[1];
  } else if constexpr (N > 2) {
    constexpr int factor = butterflies::first_factor(N);
    if constexpr (factor == N) {
      butterflies::odd_prime<N, Real>(x);
    } else {
      butterflies::composite<factor, N / factor, Real>(x);
    }
  }
}

}  // namespace tilefft::math
