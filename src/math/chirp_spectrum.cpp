// The four-step algorithm, on half of the data.
//
// With m = padded, the wrapped chirp x is even: x[m - j] = x[j]. So is its spectrum, and the rows
// past the middle are the others reversed. Write j = j1 * columns + j2, and let Y[k1][j2] be the
// transform of column j2. Row k1 of the spectrum is the transform of Z[k1], where
//   Z[k1][j2] = Y[k1][j2] w(k1 j2, m),   Z[k1][columns - j2] = Y[-k1][j2] conj(w(k1 j2, m)).
// So only half of the columns need a transform, too.

#include "math/chirp_spectrum.hpp"

#include <algorithm>

#include "math/stockham.hpp"

namespace tilefft::math {
namespace {

/// Two lines are transformed at once, in the vectors that every 64-bit processor has.
constexpr std::int64_t lanes = 2;
using vector [[gnu::vector_size(lanes * sizeof(double))]] = double;
using lines = std::vector<complex<vector>>;

complex<double> lane_of(const complex<vector>& values, std::int64_t lane) {
  return {values.re[lane], values.im[lane]};
}

void set_lane(complex<vector>& values, std::int64_t lane, const complex<double>& value) {
  values.re[lane] = value.re;
  values.im[lane] = value.im;
}

/// Z[k1] for k1 <= rows / 2, with row k1 in lane k1 % lanes of entry k1 / lanes.
std::vector<lines> twiddled_columns(const table& c, std::int64_t rows, std::int64_t columns) {
  const std::int64_t padded = rows * columns;
  const auto wrapped = [&](std::int64_t j) {
    const std::int64_t distance = std::min(j, padded - j);
    return distance < std::ssize(c) ? conj(c[distance]) : complex<double>{};
  };
  std::vector<lines> z(rows / 2 / lanes + 1, lines(columns));
  const root_table roots(padded);
  stockham<vector> fft(rows);
  lines y(rows);
  for (std::int64_t first = 0; 2 * first <= columns; first += lanes) {
    for (std::int64_t j1 = 0; j1 < rows; ++j1) {
      const complex<double> a = wrapped(j1 * columns + first),
                            b = wrapped(j1 * columns + first + 1);
      y[j1] = {vector{a.re, b.re}, vector{a.im, b.im}};
    }
    fft.transform(y);
    for (std::int64_t k1 = 0; 2 * k1 <= rows; ++k1) {
      const complex<double> a = roots.at<double>(k1 * first),
                            b = roots.at<double>(k1 * (first + 1));
      const complex<vector> w{vector{a.re, b.re}, vector{a.im, b.im}};
      const complex<vector> direct = y[k1] * w, mirrored = y[k1 == 0 ? 0 : rows - k1] * conj(w);
      lines& row = z[k1 / lanes];
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        const std::int64_t j2 = first + lane;
        if (2 * j2 <= columns) set_lane(row[j2], k1 % lanes, lane_of(direct, lane));
        if (j2 > 0 && 2 * j2 < columns)
          set_lane(row[columns - j2], k1 % lanes, lane_of(mirrored, lane));
      }
    }
  }
  return z;
}

}  // namespace

void chirp_spectrum_by_rows(const table& c, std::int64_t padded, std::int64_t rows,
                            const std::function<void(std::int64_t, const table&)>& take) {
  const std::int64_t columns = padded / rows;
  std::vector<lines> z = twiddled_columns(c, rows, columns);
  const auto length = static_cast<double>(padded);
  stockham<vector> fft(columns);
  table bins(columns);
  for (std::int64_t k1 = 0; 2 * k1 <= rows; ++k1) {
    lines& row = z[k1 / lanes];
    if (k1 % lanes == 0) {
      fft.transform(row);
      for (complex<vector>& value : row) value = {value.re / length, value.im / length};
    }
    for (std::int64_t k2 = 0; k2 < columns; ++k2) bins[k2] = lane_of(row[k2], k1 % lanes);
    take(k1, bins);
    if (k1 == 0 || 2 * k1 == rows) continue;
    std::ranges::reverse(bins);
    take(rows - k1, bins);
  }
}

}  // namespace tilefft::math
