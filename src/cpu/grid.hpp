#pragma once

// Strided copies between arrays of any element type.

#include <cstdint>

#include <tilefft/element.hpp>

#include "math/complex.hpp"

namespace tilefft::cpu {

/// Lines of real or complex values, interleaved or split. The strides count scalars.
template <class T>
struct grid {
  T* re = nullptr;
  T* im = nullptr;  ///< Null for real values.
  std::int64_t step = 1;
  std::int64_t distance = 0;

  /// The grid that starts at this position of this line, and takes every `every`-th position.
  [[nodiscard]] grid from(std::int64_t position, std::int64_t line = 0,
                          std::int64_t every = 1) const {
    const std::int64_t offset = position * step + line * distance;
    return {re + offset, im != nullptr ? im + offset : nullptr, step * every, distance};
  }
  [[nodiscard]] bool is_interleaved() const { return im == re + 1; }
};

/// What a copy does to each value, in this order.
template <class T>
struct change {
  bool conjugate = false;
  const math::complex<T>* factors = nullptr;  ///< One for each position, if set.
  bool add = false;                           ///< To what is there.
};

/// Copies `count` positions of `lines` lines. A real source has imaginary parts of 0, and a real
/// target takes real parts.
template <class T>
void copy(const grid<T>& from, const grid<T>& to, std::int64_t count, std::int64_t lines,
          const change<T>& how);

template <class T>
void clear(const grid<T>& to, std::int64_t count, std::int64_t lines);

/// One line of scalars whose type is known only at run time. The step counts scalars.
struct scalars {
  void* data;
  scalar_type type;
  std::int64_t step;
};

/// Copies between two lines of one floating-point type, or between float and a 16-bit type.
void convert(const scalars& from, const scalars& to, std::int64_t count);

}  // namespace tilefft::cpu
