#pragma once

// The tables that turn a transform with a large prime factor into a circular convolution.

#include <cstdint>
#include <vector>

#include "math/complex.hpp"

namespace tilefft::math {

using table = std::vector<complex<double>>;

// Bluestein: jk = (j^2 + k^2 - (k - j)^2) / 2, so with c[j] = exp(-pi i j^2 / n),
//   X[k] = c[k] * sum over j of (x[j] * c[j]) * conj(c[k - j]).

/// c[0..n).
table chirp(std::int64_t n);

/// The forward transform of conj(c), wrapped to a length of at least 2n - 2, over that length.
/// The length must have no prime factor above 31.
table chirp_spectrum(std::int64_t n, std::int64_t padded);

// Rader: for a prime n with generator g, and w = exp(-2 pi i / n),
//   X[g^-k] = x[0] + sum over j < n - 1 of x[g^j] * w^(g^-(k - j)).

/// g^j mod n for j < n - 1.
std::vector<std::int64_t> generator_powers(std::int64_t prime);

/// The forward transform of w^(g^-j), over its length n - 1.
table rader_spectrum(std::int64_t prime);

}  // namespace tilefft::math
