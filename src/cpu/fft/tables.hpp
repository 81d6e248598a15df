#pragma once

// Rounds tables that are computed in double to the precision of a transform.

#include <algorithm>
#include <type_traits>
#include <vector>

#include "cpu/kernels/kernels.hpp"
#include "math/prime_tables.hpp"
#include "math/roots.hpp"

namespace tilefft::cpu {

/// A table times a scale, perhaps conjugated, and rounded to T.
template <class T>
std::vector<math::complex<T>> rounded(math::table exact, double scale = 1, bool conjugate = false) {
  const auto change = [=](const math::complex<double>& x) -> math::complex<T> {
    return {static_cast<T>(x.re * scale), static_cast<T>(x.im * (conjugate ? -scale : scale))};
  };
  if constexpr (std::is_same_v<T, double>) {
    std::transform(exact.begin(), exact.end(), exact.begin(), change);
    return exact;
  } else {
    std::vector<math::complex<T>> values(exact.size());
    std::transform(exact.begin(), exact.end(), values.begin(), change);
    return values;
  }
}

/// One square of transpose_twiddles::packs: scale * w(j * k, n) for the positions k from `row` on,
/// and every `stride`-th line j from `column` on.
template <class T>
void fill_transpose_twiddles(const math::root_table& roots, bool backward, double scale, int lanes,
                             std::int64_t row, std::int64_t column, std::int64_t stride, T* pack) {
  for (int i = 0; i < lanes; ++i, pack += 2 * lanes) {
    const std::int64_t j = column + stride * line_of_lane<T>(i, lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      const math::complex<double> w = roots.at<double>(j * (row + line_of_lane<T>(lane, lanes)));
      pack[lane] = static_cast<T>(w.re * scale);
      pack[lanes + lane] = static_cast<T>(w.im * (backward ? -scale : scale));
    }
  }
}

}  // namespace tilefft::cpu
