#pragma once

#include <vector>

#include "cpu/kernels.hpp"
#include "math/prime_tables.hpp"
#include "math/roots.hpp"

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

/// One square of turn_twiddles::packs: scale * w(j * k, n) for the positions k from `row` on, and
/// every `step`-th line j from `column` on.
template <class T>
void fill_turn_twiddles(const math::root_table& roots, bool backward, double scale, int lanes,
                        std::int64_t row, std::int64_t column, std::int64_t step, T* pack) {
  for (int i = 0; i < lanes; ++i, pack += 2 * lanes) {
    const std::int64_t j = column + step * line_of_lane<T>(i, lanes);
    for (int lane = 0; lane < lanes; ++lane) {
      const math::complex<double> w = roots.at<double>(j * (row + line_of_lane<T>(lane, lanes)));
      pack[lane] = static_cast<T>(w.re * scale);
      pack[lanes + lane] = static_cast<T>(w.im * (backward ? -scale : scale));
    }
  }
}

}  // namespace tilefft::cpu
