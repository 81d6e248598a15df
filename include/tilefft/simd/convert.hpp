#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <tilefft/simd/lanes.hpp>

namespace tilefft {

/// The bits of a plain or traced number as another type of their size.
template <class U, detail::lane_number T>
auto bit_cast(const T& from) {
  static_assert(sizeof(U) == sizeof(detail::plain_t<T>), "bit_cast needs two types of one size");
  if constexpr (detail::is_traced<T>) {
    detail::trace& kernel = detail::recording::kernel();
    return traced<U>({}, {kernel.reinterpret(from.ids().re, element_type_of<U>().scalar)});
  } else {
    return std::bit_cast<U>(from);
  }
}

/// The bytes of a simd as lanes of type U, lowest first. The number of lanes follows from the
/// sizes.
template <class U, detail::simd_like V>
auto bit_cast(const V& from) {
  using T = detail::lane_t<V>;
  static_assert(V::size * sizeof(T) % sizeof(U) == 0,
                "bit_cast needs a simd whose bytes make whole lanes of the new type");
  constexpr int size = V::size * sizeof(T) / sizeof(U);
  const auto x = detail::simd_of(from);
  if constexpr (!detail::is_traced<V>) {
    simd<U, size> result{};
    std::memcpy(detail::parts::of(result), detail::parts::of(x),
                std::min(sizeof detail::parts::of(result), sizeof detail::parts::of(x)));
    return result;
  } else {
    using from_bits = detail::unsigned_t<sizeof(T)>;
    using to_bits = detail::unsigned_t<sizeof(U)>;
    const auto bits = [&](int lane) { return cast<std::uint64_t>(bit_cast<from_bits>(x[lane])); };
    return detail::parts::generate<simd<traced<U>, size>>([&](int lane) {
      constexpr int step = sizeof(T), width = sizeof(U);
      const int first = lane * width;
      auto word = bits(first / step) >> 8 * (first % step);
      for (int byte = step; byte < width; byte += step) {
        word = word | bits((first + byte) / step) << 8 * byte;
      }
      return bit_cast<U>(cast<to_bits>(word));
    });
  }
}

namespace detail {

// In simd/half.hpp.
template <int N>
simd<float, N> widen(const simd<half, N>& x);
template <int N>
simd<half, N> narrow(const simd<float, N>& x);

/// The next type on the way from T to U. Processors halve or double a lane's size in one step.
template <class T, class U>
constexpr auto conversion_step() {
  if constexpr (sizeof(T) < 4 && sizeof(T) < sizeof(U)) {
    return signed_t<2 * sizeof(T)>();
  } else if constexpr (sizeof(U) < 4 && sizeof(T) > sizeof(U)) {
    return signed_t < std::is_integral_v<T> ? sizeof(T) / 2 : 4 > ();
  } else {
    return U();
  }
}

template <class U, class T, int N>
simd<U, N> convert_registers(const simd<T, N>& x) {
  // A register of the narrower lanes at a time.
  using narrower = simd<std::conditional_t<sizeof(T) < sizeof(U), T, U>, N>;
  constexpr int width = parts::room<narrower> / parts::count<narrower>;
  constexpr int room = std::min(parts::room<simd<T, N>>, parts::room<simd<U, N>>);
  // NOLINTBEGIN(modernize-use-using): see part_of.
  typedef T from_vector __attribute__((vector_size(width * sizeof(T))));
  typedef U to_vector __attribute__((vector_size(width * sizeof(U))));
  // NOLINTEND(modernize-use-using)
  simd<U, N> result{};
#pragma GCC unroll 16
  for (int first = 0; first < N; first += width) {
    const int count = std::min(width, room - first);
    from_vector from{};
    std::memcpy(&from, reinterpret_cast<const T*>(&x) + first, count * sizeof(T));
    const to_vector to = __builtin_convertvector(from, to_vector);
    std::memcpy(&result[first], &to, count * sizeof(U));
  }
  return result;
}

}  // namespace detail

/// Converts each lane to U, as static_cast does. half converts by way of float.
template <class U, detail::simd_like V>
simd<detail::traced_like<U, V>, V::size> convert(const V& from) {
  using T = detail::lane_t<V>;
  const auto x = detail::simd_of(from);
  if constexpr (std::is_same_v<T, U>) {
    return x;
  } else if constexpr (detail::is_traced<V> || V::size == 1) {
    return detail::by_lanes<simd<detail::traced_like<U, V>, V::size>>(
        [](const auto& lane) { return lane; }, x);
  } else if constexpr (std::is_same_v<T, half>) {
    return convert<U>(detail::widen(x));
  } else if constexpr (std::is_same_v<U, half>) {
    return detail::narrow(convert<float>(x));
  } else {
    return convert<U>(detail::convert_registers<decltype(detail::conversion_step<T, U>())>(x));
  }
}

}  // namespace tilefft
