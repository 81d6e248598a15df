#pragma once

#include <bit>
#include <cstdint>

namespace tilefft {

/// An IEEE 754 binary16 number, for storage. Conversion from float rounds to nearest, ties to even.
struct half {
  std::uint16_t bits;

  half() = default;
  explicit constexpr half(float value) : bits(narrow(value)) {}

  explicit constexpr operator float() const {
    const std::uint32_t sign = (bits & 0x8000U) << 16;
    const std::uint32_t shifted = (bits & 0x7fffU) << 13;
    if (shifted >= 0x0f800000U) return std::bit_cast<float>(sign | 0x7f800000U | shifted);
    if (shifted >= 0x00800000U) return std::bit_cast<float>(sign | (shifted + 0x38000000U));
    const float subnormal = static_cast<float>(bits & 0x3ffU) * 0x1p-24F;
    return sign != 0 ? -subnormal : subnormal;
  }

 private:
  static constexpr std::uint16_t narrow(float value) {
    const auto word = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = word & 0x7fffffffU;
    std::uint32_t result = 0;
    if (size >= 0x47800000U) {  // 2^16 and above: infinity, or NaN
      result = size > 0x7f800000U ? 0x7e00U : 0x7c00U;
    } else if (size < 0x38800000U) {  // Below 2^-14: adding 0.5 rounds to a multiple of 2^-24.
      result = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) - 0x3f000000U;
    } else {
      result = (size - 0x38000000U + 0xfffU + (size >> 13 & 1U)) >> 13;
    }
    return static_cast<std::uint16_t>(result | (word >> 16 & 0x8000U));
  }
};

/// The upper half of a float, for storage. Conversion from float rounds to nearest, ties to even.
struct bfloat16 {
  std::uint16_t bits;

  bfloat16() = default;
  explicit constexpr bfloat16(float value) : bits(narrow(std::bit_cast<std::uint32_t>(value))) {}

  explicit constexpr operator float() const {
    return std::bit_cast<float>(std::uint32_t{bits} << 16);
  }

 private:
  static constexpr std::uint16_t narrow(std::uint32_t word) {
    const bool nan = (word & 0x7fffffffU) > 0x7f800000U;
    return static_cast<std::uint16_t>(nan ? 0x7fc0U : (word + 0x7fffU + (word >> 16 & 1U)) >> 16);
  }
};

/// A complex number, stored as two halves.
struct complex_half {
  half re, im;
};

/// A complex number, stored as two bfloat16.
struct complex_bfloat16 {
  bfloat16 re, im;
};

}  // namespace tilefft
