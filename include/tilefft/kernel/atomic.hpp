#pragma once

#include <bit>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include <tilefft/kernel/access.hpp>

namespace tilefft {
namespace detail {

/// One lane's update on the CPU. `Op` is none of inc, dec, store and sub.
template <atomic_op Op, class T>
T update(T* base, std::int64_t bytes, bool condition, std::remove_const_t<T> operand,
         std::remove_const_t<T> expected) {
  if (!condition) return 0;
  using enum atomic_op;
  using value = std::remove_const_t<T>;
  using bits = unsigned_t<sizeof(T)>;
  auto* const word = pointer_cast<bits>(advanced(base, bytes));
  const auto given = std::bit_cast<bits>(operand);
  constexpr int order = __ATOMIC_RELAXED;
  bits old = std::bit_cast<bits>(expected);
  if constexpr (Op == load) {
    old = __atomic_load_n(word, order);
  } else if constexpr (Op == exchange) {
    old = __atomic_exchange_n(word, given, order);
  } else if constexpr (Op == compare_exchange) {
    __atomic_compare_exchange_n(word, &old, given, false, order, order);
  } else if constexpr (Op == add && std::is_integral_v<T>) {
    old = __atomic_fetch_add(word, given, order);
  } else {
    const auto next = [&](value x) -> value {
      if constexpr (Op == add) return x + operand;
      if constexpr (Op == min) return tilefft::min(x, operand);
      if constexpr (Op == max) return tilefft::max(x, operand);
      if constexpr (Op == bit_and) return x & operand;
      if constexpr (Op == bit_or) return x | operand;
      if constexpr (Op == bit_xor) return x ^ operand;
    };
    old = __atomic_load_n(word, order);
    while (!__atomic_compare_exchange_n(
        word, &old, std::bit_cast<bits>(next(std::bit_cast<value>(old))), true, order, order)) {
    }
  }
  return std::bit_cast<value>(old);
}

/// The same in a GPU kernel.
template <atomic_op Op, class T, class Value>
Value update(const traced_pointer<T>& base, const traced<std::int64_t>& bytes,
             const traced<bool>& condition, const Value& operand, const Value& expected) {
  return from_id<plain_t<Value>>(
      launched_kernel().atomic(Op, base.at(bytes, condition), operand.ids().re, expected.ids().re));
}

template <atomic_op Op, class Pointer, class Places, class V>
V update_lanes(const Pointer& base, const Places& at, const V& operand, const V& expected = {}) {
  using enum atomic_op;
  if constexpr (Op == inc || Op == dec) {
    return update_lanes<add>(base, at, V(Op == inc ? 1 : -1));
  } else if constexpr (Op == sub) {
    return update_lanes<add>(base, at, -operand);
  } else {
    return parts::generate<V>([&](int i) {
      return update < Op == store
                 ? exchange
                 : Op > (base, at.bytes(i), at.is_active(i), operand[i], expected[i]);
    });
  }
}

template <class... Arguments>
inline constexpr bool ends_in_mask = false;
template <class First, class... Rest>
inline constexpr bool ends_in_mask<First, Rest...> = sizeof...(Rest) > 0
                                                         ? ends_in_mask<Rest...>
                                                         : is_mask<First> || truth<First>;

}  // namespace detail

/// Updates the values at these byte offsets, each atomically and in the order of the lanes, and
/// gives what they were: 0 in a masked lane. The operands of `Op` come next, each a simd or a
/// single value, and then perhaps a mask. A single offset gives a single value.
template <atomic_op Op, class Pointer, class Offsets, class... Arguments>
auto atomic_update(Pointer base, const Offsets& offsets, const Arguments&... arguments) {
  using enum atomic_op;
  using T = typename detail::memory_of<Pointer>::type;
  constexpr int operands = Op < store ? 0 : Op < compare_exchange ? 1 : 2;
  constexpr bool has_mask = detail::ends_in_mask<Arguments...>;
  constexpr bool is_counted = sizeof...(Arguments) == operands + (has_mask ? 1 : 0);
  static_assert(is_counted,
                "atomic_update takes no operand for load, inc and dec, two for compare_exchange, "
                "and one for the others");
  static_assert(sizeof(T) >= 4, "atomic_update needs values of 32 or 64 bits");
  static_assert(
      std::is_integral_v<T> || !(Op == inc || Op == dec || (Op >= bit_and && Op <= bit_xor)),
      "inc, dec and the bit operations of atomic_update need integers");
  static_assert(Op == load || !std::is_const_v<typename detail::memory_of<Pointer>::pointee>,
                "the memory is const");

  if constexpr (!detail::simd_like<Offsets>) {
    const auto old = atomic_update<Op>(base, broadcast<1>(offsets), arguments...);
    return old[0];
  } else if constexpr (!has_mask) {
    return atomic_update<Op>(base, offsets, arguments..., true);
  } else if constexpr (is_counted) {
    using V = detail::simd_at<Pointer, Offsets::size>;
    const auto given = std::tie(arguments...);
    const detail::lane_places at(offsets, std::get<operands>(given));
    if constexpr (operands == 0) {
      return detail::update_lanes<Op>(base, at, V{});
    } else {
      return detail::update_lanes<Op>(base, at, detail::as_simd<V>(std::get<operands - 1>(given)),
                                      detail::as_simd<V>(std::get<0>(given)));
    }
  }
}

}  // namespace tilefft
