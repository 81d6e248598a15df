#pragma once

// Operators lane by lane. Either operand may be a view or a single value. The result has the lanes'
// own type, with no promotion, and integers wrap around.

#include <bit>
#include <cstdint>
#include <type_traits>

#include <tilefft/simd/mask.hpp>

namespace tilefft {
namespace detail {

/// What an operator means for integers.
enum class integer_rule {
  wraps,    ///< It is done on unsigned lanes, where overflow is defined.
  divides,  ///< It would trap on the unused lanes of the last register.
  plain,
};

template <integer_rule Rule, class Op, class V>
V compute(const Op& op, const V& a, const V& b) {
  using T = lane_t<V>;
  if constexpr (std::is_same_v<T, half>) {
    // float has 2 * 11 + 2 bits, so rounding twice gives the same as rounding once.
    return convert<half>(compute<Rule>(op, convert<float>(a), convert<float>(b)));
  } else if constexpr (std::is_integral_v<T> && Rule == integer_rule::wraps) {
    // A single lane is promoted to int unless it is as wide.
    using bits = unsigned_t<!parts::are_vectors<V> && sizeof(T) < 4 ? 4 : sizeof(T)>;
    const auto x = convert<bits>(a);
    return convert<T>(by_parts<std::remove_const_t<decltype(x)>>(op, x, convert<bits>(b)));
  } else if constexpr (std::is_integral_v<T> && Rule == integer_rule::divides &&
                       !std::has_single_bit(unsigned{V::size})) {
    return by_lanes<V>(op, a, b);
  } else {
    return by_parts<V>(op, a, b);
  }
}

template <class Op, class V>
auto compare(const Op& op, const V& a, const V& b) {
  using mask = mask_for<lane_t<V>, V::size, V>;
  using lanes = simd<typename mask::value_type, V::size>;
  if constexpr (std::is_same_v<lane_t<V>, half>) {
    return compare(op, convert<float>(a), convert<float>(b));
  } else if constexpr (!parts::are_vectors<V>) {
    return mask(by_lanes<lanes>([&](auto x, auto y) { return select(op(x, y), -1, 0); }, a, b));
  } else {
    return mask(by_parts<lanes>(op, a, b));
  }
}

}  // namespace detail

#define TILEFFT_ARITHMETIC(symbol, rule, takes_reals)                                             \
  template <class A, class B>                                                                     \
  requires detail::simd_operands<A, B>                                                            \
  auto operator symbol(const A& a, const B& b) {                                                  \
    using V = detail::common_simd_t<A, B>;                                                        \
    static_assert((takes_reals) || std::is_integral_v<detail::lane_t<V>>,                         \
                  "operator " #symbol " needs integer lanes");                                    \
    return detail::compute<detail::integer_rule::rule>(                                           \
        [](auto x, auto y) { return x symbol y; }, detail::as_simd<V>(a), detail::as_simd<V>(b)); \
  }                                                                                               \
  template <class A, class B>                                                                     \
  requires detail::simd_like<std::remove_cvref_t<A>>                                              \
  auto& operator symbol##=(A&& a, const B& b) { return a = a symbol b; }

TILEFFT_ARITHMETIC(+, wraps, true)
TILEFFT_ARITHMETIC(-, wraps, true)
TILEFFT_ARITHMETIC(*, wraps, true)
TILEFFT_ARITHMETIC(/, divides, true)
TILEFFT_ARITHMETIC(%, divides, false)
TILEFFT_ARITHMETIC(&, plain, false)
TILEFFT_ARITHMETIC(|, plain, false)
TILEFFT_ARITHMETIC(^, plain, false)
TILEFFT_ARITHMETIC(<<, wraps, false)
TILEFFT_ARITHMETIC(>>, plain, false)
#undef TILEFFT_ARITHMETIC

#define TILEFFT_COMPARISON(symbol)                                                           \
  template <class A, class B>                                                                \
  requires detail::simd_operands<A, B>                                                       \
  auto operator symbol(const A& a, const B& b) {                                             \
    using V = detail::common_simd_t<A, B>;                                                   \
    return detail::compare([](auto x, auto y) { return x symbol y; }, detail::as_simd<V>(a), \
                           detail::as_simd<V>(b));                                           \
  }

TILEFFT_COMPARISON(==)
TILEFFT_COMPARISON(!=)
TILEFFT_COMPARISON(<)
TILEFFT_COMPARISON(<=)
TILEFFT_COMPARISON(>)
TILEFFT_COMPARISON(>=)
#undef TILEFFT_COMPARISON

template <detail::simd_like V>
auto operator-(const V& a) {
  const auto x = detail::simd_of(a);
  return detail::compute<detail::integer_rule::wraps>([](auto y, auto) { return -y; }, x, x);
}

template <detail::simd_like V>
auto operator~(const V& a) {
  return a ^ -1;
}

}  // namespace tilefft
