#pragma once

// Bluestein's algorithm: the transform of any length n as a convolution with a chirp.
// math/prime_tables.hpp has the formula. bluestein.cpp also holds the form across lines, for
// lane_fft.

#include <memory>

#include "cpu/fft/batch_fft.hpp"

namespace tilefft::cpu {

/// For contiguous complex lines.
template <class T>
std::unique_ptr<batch_fft<T>> make_bluestein_line(const target<T>& on, const recipe& recipe,
                                                  bool backward, double scale);

}  // namespace tilefft::cpu
