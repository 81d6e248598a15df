#pragma once

// The spectrum of a long chirp, which is the largest table of Bluestein's algorithm.

#include <cstdint>
#include <functional>

#include "math/prime_tables.hpp"

namespace tilefft::math {

/// Computes chirp_spectrum(c.size(), padded) for the chirp c, as a matrix with `rows` rows, a
/// divisor of `padded`. Bin k1 + rows * k2 is element k2 of row k1. `take` gets each row and its
/// number, in no fixed order.
void chirp_spectrum_by_rows(const table& c, std::int64_t padded, std::int64_t rows,
                            const std::function<void(std::int64_t, const table&)>& take);

}  // namespace tilefft::math
