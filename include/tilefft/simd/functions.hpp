#pragma once

// Making, combining and mapping the lanes of a simd.

#include <functional>
#include <type_traits>

#include <tilefft/simd/operators.hpp>
#include <tilefft/simd/view.hpp>

namespace tilefft {

/// N lanes that all hold `value`. Unlike simd's constructor, it also takes a traced value.
template <int N, detail::lane_number T>
simd<T, N> broadcast(const T& value) {
  return value;
}

// No argument is a simd, so the namespace gives each instruction set its own linker name.
inline namespace TILEFFT_REGISTERS {

/// first, first + step, first + 2 * step and so on, as N lanes of type T.
template <class T, int N, detail::lane_number First = int, detail::lane_number Step = int>
auto iota(const First& first = 0, const Step& step = 1) {
  return detail::parts::generate<simd<T, N>>([](int i) { return cast<T>(i); }) * step + first;
}

}  // namespace TILEFFT_REGISTERS

/// Combines all the lanes with `op`, which takes two simd and is associative and commutative.
/// Halves are folded together, in the same order on every device.
template <detail::simd_like V, class Op = std::plus<>>
auto reduce(const V& from, const Op& op = {}) {
  const auto x = detail::simd_of(from);
  constexpr int n = V::size, pairs = n / 2;
  if constexpr (n == 1) {
    return x[0];
  } else {
    const auto folded = reduce(op(select<pairs>(x), select<pairs>(x, n - pairs)), op);
    if constexpr (n % 2 == 0) {
      return folded;
    } else {
      return reduce(op(broadcast<1>(folded), select<1>(x, pairs)), op);
    }
  }
}

/// Whether any lane is true.
template <int N, class Lane>
auto any_of(const simd_mask<N, Lane>& mask) {
  return reduce(mask.lanes(), std::bit_or<>()) != 0;
}

/// Whether every lane is true.
template <int N, class Lane>
auto all_of(const simd_mask<N, Lane>& mask) {
  return !any_of(!mask);
}

/// As std::min and std::max, these give `a` in a lane where either value is NaN.
template <class A, class B>
requires detail::simd_operands<A, B>
auto min(const A& a, const B& b) { return select(b < a, b, a); }

template <class A, class B>
requires detail::simd_operands<A, B>
auto max(const A& a, const B& b) { return select(a < b, b, a); }

template <detail::simd_like V, class Low, class High>
auto clamp(const V& x, const Low& low, const High& high) {
  return min(max(x, low), high);
}

template <detail::simd_like V>
auto abs(const V& x) {
  using T = detail::lane_t<V>;
  if constexpr (std::is_integral_v<T>) {
    return select(x < 0, -x, x);
  } else {
    return bit_cast<T>(bit_cast<detail::unsigned_t<sizeof(T)>>(x) << 1 >> 1);
  }
}

namespace detail {

template <class Op, class... Operands>
auto map_reals(const Op& op, const Operands&... operands) {
  using V = common_simd_t<Operands...>;
  static_assert(!std::is_integral_v<lane_t<V>>, "this function needs floating-point lanes");
  using wide = std::conditional_t<std::is_same_v<lane_t<V>, half>, float, lane_t<V>>;
  return convert<lane_t<V>>(
      by_lanes<simd<traced_like<wide, V>, V::size>>(op, convert<wide>(as_simd<V>(operands))...));
}

}  // namespace detail

// The function of that name in kernel/math.hpp, on each lane.
#define TILEFFT_REAL_FUNCTION(name)                                                       \
  template <class... Operands>                                                            \
  requires detail::simd_operands<Operands...>                                             \
  auto name(const Operands&... operands) {                                                \
    return detail::map_reals([](auto... x) { return tilefft::name(x...); }, operands...); \
  }

TILEFFT_REAL_FUNCTION(floor)
TILEFFT_REAL_FUNCTION(ceil)
TILEFFT_REAL_FUNCTION(exp)
TILEFFT_REAL_FUNCTION(log)
TILEFFT_REAL_FUNCTION(log10)
TILEFFT_REAL_FUNCTION(pow)
TILEFFT_REAL_FUNCTION(sin)
TILEFFT_REAL_FUNCTION(cos)
TILEFFT_REAL_FUNCTION(atan2)
#undef TILEFFT_REAL_FUNCTION

template <detail::simd_like V>
auto sqrt(const V& x) {
#ifdef __x86_64__
  // std::sqrt sets errno, which keeps compilers from using whole registers.
  if constexpr (std::is_floating_point_v<typename V::value_type> && sizeof(x[0]) * V::size >= 16) {
    const auto root = [](auto part) {
#ifdef __AVX__
      if constexpr (sizeof part[0] == 4) asm("vsqrtps %0, %0" : "+v"(part));
      if constexpr (sizeof part[0] == 8) asm("vsqrtpd %0, %0" : "+v"(part));
#else
      if constexpr (sizeof part[0] == 4) asm("sqrtps %0, %0" : "+x"(part));
      if constexpr (sizeof part[0] == 8) asm("sqrtpd %0, %0" : "+x"(part));
#endif
      return part;
    };
    return detail::by_parts<detail::common_simd_t<V>>(root, detail::simd_of(x));
  }
#endif
  return detail::map_reals([](auto lane) { return tilefft::sqrt(lane); }, x);
}

}  // namespace tilefft
