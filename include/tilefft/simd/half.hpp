#pragma once

// The conversions of <tilefft/half.hpp> with no branches, so that they run on whole registers.

#include <cstdint>

#include <tilefft/simd/operators.hpp>

namespace tilefft::detail {

template <int N>
simd<float, N> widen(const simd<half, N>& x) {
  const auto bits = convert<std::int32_t>(bit_cast<std::uint16_t>(x));
  const auto shifted = (bits & 0x7fff) << 13;
  const auto subnormal = bit_cast<std::int32_t>(convert<float>(bits & 0x3ff) * 0x1p-24F);
  const auto finite = select(shifted >= 0x00800000, shifted + 0x38000000, subnormal);
  const auto size = select(shifted >= 0x0f800000, shifted | 0x7f800000, finite);
  return bit_cast<float>(size | (bits & 0x8000) << 16);
}

template <int N>
simd<half, N> narrow(const simd<float, N>& x) {
  const auto word = bit_cast<std::int32_t>(x);
  const auto size = word & 0x7fffffff;
  const auto subnormal = bit_cast<std::int32_t>(bit_cast<float>(size) + 0.5F) - 0x3f000000;
  const auto normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
  const auto beyond = select(size > 0x7f800000, simd<std::int32_t, N>(0x7e00), 0x7c00);
  const auto bits =
      select(size >= 0x47800000, beyond, select(size < 0x38800000, subnormal, normal));
  return bit_cast<half>(convert<std::uint16_t>(bits | (word >> 16 & 0x8000)));
}

}  // namespace tilefft::detail
