#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <tilefft/export.hpp>
#include <tilefft/half.hpp>

namespace tilefft {

/// The kinds of number that memory can hold.
enum class scalar_type : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  half,
  bfloat16,
  float32,
  float64,
};

/// The bytes of one scalar.
constexpr std::size_t size_of(scalar_type type) {
  switch (type) {
    case scalar_type::int8:
    case scalar_type::uint8: return 1;
    case scalar_type::int16:
    case scalar_type::uint16:
    case scalar_type::half:
    case scalar_type::bfloat16: return 2;
    case scalar_type::int32:
    case scalar_type::uint32:
    case scalar_type::float32: return 4;
    default: return 8;
  }
}

/// The type of one element of an array: a scalar, or a pair of them.
struct element_type {
  scalar_type scalar = scalar_type::float32;
  bool is_complex = false;

  friend bool operator==(element_type, element_type) = default;
};

/// The bytes of one element.
constexpr std::size_t size_of(element_type type) {
  return size_of(type.scalar) * (type.is_complex ? 2 : 1);
}

/// A name such as "float32" or "complex float64".
TILEFFT_API std::string to_string(element_type type);

namespace detail {

template <class T>
inline constexpr bool is_std_complex =
    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <class T, class... Choices>
inline constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

}  // namespace detail

/// The C++ types that have an element_type.
template <class T>
concept element =
    (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) ||
    detail::is_std_complex<T> ||
    detail::is_one_of<T, float, double, half, bfloat16, complex_half, complex_bfloat16>;

/// The run-time name of a C++ type.
template <element T>
constexpr element_type element_type_of() {
  if constexpr (std::is_integral_v<T>) {
    const int width = std::countr_zero(sizeof(T));
    return {static_cast<scalar_type>(2 * width + (std::is_unsigned_v<T> ? 1 : 0)), false};
  } else if constexpr (detail::is_one_of<T, half, complex_half>) {
    return {scalar_type::half, std::is_same_v<T, complex_half>};
  } else if constexpr (detail::is_one_of<T, bfloat16, complex_bfloat16>) {
    return {scalar_type::bfloat16, std::is_same_v<T, complex_bfloat16>};
  } else {
    const bool single = detail::is_one_of<T, float, std::complex<float>>;
    return {single ? scalar_type::float32 : scalar_type::float64, detail::is_std_complex<T>};
  }
}

}  // namespace tilefft
