#pragma once

// What the functions on simd share: which types they take, and the loop over parts.

#include <cstdint>
#include <type_traits>

#include <tilefft/kernel/math.hpp>
#include <tilefft/simd/core.hpp>

namespace tilefft::detail {

template <class V>
inline constexpr bool is_simd = false;
template <class T, int N>
inline constexpr bool is_simd<simd<T, N>> = true;

/// A simd, or a view of one.
template <class V>
concept simd_like = is_simd<V> || is_simd<typename V::simd_type>;

/// One value that a lane can hold, plain or traced.
template <class T>
concept lane_number = is_lane<T>;

/// Whether X is a traced value, or a simd, view, mask or pointer of a kernel being traced.
template <class X>
inline constexpr bool is_traced = false;
template <class X>
requires requires { typename X::value_type; }
inline constexpr bool is_traced<X> = any_traced<X> || is_traced<typename X::value_type>;

template <class... X>
inline constexpr bool one_is_traced = (is_traced<X> || ...);

/// T, traced if any of `Like` is.
template <class T, class... Like>
using traced_like = std::conditional_t<one_is_traced<Like...>, traced<T>, T>;

/// The type that a lane of V has on the CPU.
template <simd_like V>
using lane_t = plain_t<typename V::value_type>;

template <std::size_t Bytes>
using signed_t = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;
template <std::size_t Bytes>
using unsigned_t = std::make_unsigned_t<signed_t<Bytes>>;

/// The first of some operands that is a simd or a view, as a simd; traced if any operand is.
template <class... Operands>
struct common_simd;
template <class First, class... Rest>
struct common_simd<First, Rest...> : common_simd<Rest..., First> {};
template <simd_like First, class... Rest>
struct common_simd<First, Rest...> {
  using type = simd<traced_like<lane_t<First>, First, Rest...>, First::size>;
};
template <class... Operands>
using common_simd_t = typename common_simd<Operands...>::type;

/// Operands of which one at least is a simd or a view, and the others are single values.
template <class... T>
concept simd_operands = (simd_like<T> || ...) && ((simd_like<T> || lane_number<T>)&&...);

/// A simd, a view or a single value as a V. A single value converts to the lanes' type.
template <class V, class From>
V as_simd(const From& from) {
  if constexpr (is_simd<From>) {
    return from;
  } else if constexpr (simd_like<From>) {
    return from.read();
  } else {
    static_assert(lane_number<From>, "expected a simd or a number");
    static_assert(!std::is_integral_v<lane_t<V>> || std::is_integral_v<plain_t<From>>,
                  "a floating-point value does not fit integer lanes: use tilefft::convert");
    return simd<traced_like<lane_t<V>, From>, V::size>(cast<lane_t<V>>(from));
  }
}

/// A simd or a view as a simd.
template <simd_like From>
auto simd_of(const From& from) {
  return as_simd<common_simd_t<From>>(from);
}

/// Applies `op` to each part: a whole register, or else one lane. All the lanes have
/// one size, so that the operands and the result are cut into the same parts.
template <class Result, class Op, class... V>
Result by_parts(const Op& op, const V&... operands) {
  Result result;
  auto& out = parts::of(result);
  if constexpr (!parts::are_vectors<Result>) {
    for (int i = 0; i < Result::size; ++i) out[i] = cast<lane_t<Result>>(op(operands[i]...));
  } else {
#pragma GCC unroll 16
    for (int p = 0; p < parts::count<Result>; ++p) {
      using part = std::remove_reference_t<decltype(out[p])>;
      out[p] = __builtin_bit_cast(part, op(parts::of(operands)[p]...));
    }
  }
  return result;
}

/// Applies `op` to one lane at a time.
template <class Result, class Op, class... V>
Result by_lanes(const Op& op, const V&... operands) {
  return parts::generate<Result>([&](int i) { return cast<lane_t<Result>>(op(operands[i]...)); });
}

}  // namespace tilefft::detail
