#pragma once

#include <vector>

#include "math/prime_tables.hpp"

namespace tilefft::cpu {

/// A table times a scale, perhaps conjugated, and rounded to T.
template <class T>
std::vector<math::complex<T>> rounded(const math::table& exact, double scale = 1,
                                      bool conjugate = false) {
  std::vector<math::complex<T>> values(exact.size());
  for (std::size_t i = 0; i < exact.size(); ++i) {
    values[i] = {static_cast<T>(exact[i].re * scale),
                 static_cast<T>(exact[i].im * (conjugate ? -scale : scale))};
  }
  return values;
}

}  // namespace tilefft::cpu
