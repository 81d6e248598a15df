#pragma once

#include <cstdint>
#include <type_traits>

#include <tilefft/simd/convert.hpp>

namespace tilefft {
inline namespace TILEFFT_REGISTERS {

/// N truth values, as comparing two simd gives them.
///
/// `Lane` is how they are kept: as signed integers of the size of the lanes compared, so that
/// choosing among such lanes takes one instruction. Masks of one size convert to each other.
template <int N, class Lane = std::int32_t>
class simd_mask {
 public:
  using value_type = Lane;
  static constexpr int size = N;

  /// Leaves the lanes unset; `simd_mask{}` is all false.
  simd_mask() = default;

  /// One truth value for all the lanes, or one for each.
  template <class... Truth>
  requires(sizeof...(Truth) > 0 && (std::is_same_v<detail::plain_t<Truth>, bool> && ...))
      simd_mask(const Truth&... truths)
      : lanes_(-cast<detail::plain_t<Lane>>(truths)...) {}

  template <class Other>
  simd_mask(const simd_mask<N, Other>& other)
      : lanes_(convert<detail::plain_t<Lane>>(other.lanes())) {}

  /// From lanes that are each -1 or 0.
  explicit simd_mask(const simd<Lane, N>& lanes) : lanes_(lanes) {}

  /// A bool, which is traced if the mask is.
  auto operator[](int lane) const { return lanes_[lane] != 0; }

  /// -1 where the mask is true, and 0 elsewhere.
  [[nodiscard]] const simd<Lane, N>& lanes() const { return lanes_; }

  explicit operator bool() const {
    static_assert(N < 0,
                  "a simd_mask is not one truth value: use tilefft::select, any_of or all_of");
    return false;
  }

 private:
  simd<Lane, N> lanes_;
};

}  // namespace TILEFFT_REGISTERS

namespace detail {

template <class M>
inline constexpr bool is_mask = false;
template <int N, class Lane>
inline constexpr bool is_mask<simd_mask<N, Lane>> = true;

/// The mask for lanes of type T, which is traced if any of `Like` is.
template <class T, int N, class... Like>
using mask_for = simd_mask<
    N, std::conditional_t<one_is_traced<Like...>, traced<std::int32_t>, signed_t<sizeof(T)>>>;

template <class Op, int N, class A, int M, class B>
auto combine_masks(const Op& op, const simd_mask<N, A>& a, const simd_mask<M, B>& b) {
  static_assert(N == M, "the two masks differ in size");
  using mask = mask_for<A, N, A, B>;
  return mask(by_parts<simd<typename mask::value_type, N>>(op, mask(a).lanes(), mask(b).lanes()));
}

}  // namespace detail

template <int N, class A, int M, class B>
auto operator&&(const simd_mask<N, A>& a, const simd_mask<M, B>& b) {
  return detail::combine_masks([](auto x, auto y) { return x & y; }, a, b);
}

template <int N, class A, int M, class B>
auto operator||(const simd_mask<N, A>& a, const simd_mask<M, B>& b) {
  return detail::combine_masks([](auto x, auto y) { return x | y; }, a, b);
}

template <int N, class A, int M, class B>
auto operator!=(const simd_mask<N, A>& a, const simd_mask<M, B>& b) {
  return detail::combine_masks([](auto x, auto y) { return x ^ y; }, a, b);
}

template <int N, class A, int M, class B>
auto operator==(const simd_mask<N, A>& a, const simd_mask<M, B>& b) {
  return !(a != b);
}

template <int N, class Lane>
simd_mask<N, Lane> operator!(const simd_mask<N, Lane>& a) {
  const auto flip = [](auto x) { return ~x; };
  return simd_mask<N, Lane>(detail::by_parts<simd<Lane, N>>(flip, a.lanes()));
}

/// In each lane, `if_true` or `if_false`. Either may be a single value. The condition is a
/// simd_mask, or one bool for all the lanes.
template <class Condition, class A, class B>
requires detail::simd_operands<A, B>
auto select(const Condition& condition, const A& if_true, const B& if_false) {
  using V = detail::common_simd_t<A, B, detail::traced_like<int, Condition>>;
  using T = detail::lane_t<V>;
  using mask = detail::mask_for<T, V::size, V>;
  static_assert(std::is_convertible_v<Condition, mask>,
                "select takes a bool, or a simd_mask with one lane for each value");
  const mask where = condition;
  const V a = detail::as_simd<V>(if_true), b = detail::as_simd<V>(if_false);
  if constexpr (std::is_same_v<T, half>) {
    return bit_cast<half>(select(where, bit_cast<std::int16_t>(a), bit_cast<std::int16_t>(b)));
  } else if constexpr (!detail::parts::are_vectors<V>) {
    return detail::parts::generate<V>([&](int i) { return cast<T>(select(where[i], a[i], b[i])); });
  } else {
    const auto choose = [](auto which, auto x, auto y) { return which ? x : y; };
    return detail::by_parts<V>(choose, where.lanes(), a, b);
  }
}

}  // namespace tilefft
