#pragma once

#define TILEFFT_INLINE [[gnu::always_inline]] inline

namespace tilefft::math {

/// A complex number over any arithmetic type: a scalar, a vector of lanes, or a traced value.
template <class V>
struct complex {
  V re, im;
};

template <class V>
TILEFFT_INLINE constexpr complex<V> operator+(const complex<V>& a, const complex<V>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class V>
TILEFFT_INLINE constexpr complex<V> operator-(const complex<V>& a, const complex<V>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class V, class W>
TILEFFT_INLINE constexpr complex<V> operator*(const complex<V>& a, const complex<W>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class V, class Factor>
TILEFFT_INLINE constexpr complex<V> scaled(const complex<V>& a, const Factor& factor) {
  return {a.re * factor, a.im * factor};
}

template <class V>
TILEFFT_INLINE constexpr complex<V> conj(const complex<V>& a) {
  return {a.re, -a.im};
}

template <class V>
TILEFFT_INLINE constexpr complex<V> times_i(const complex<V>& a) {
  return {-a.im, a.re};
}

}  // namespace tilefft::math
