#pragma once

// Rader's algorithm: the transform of a prime length n as a circular convolution of length n - 1.
// math/prime_tables.hpp has the formula. rader.cpp also holds the form across lines, for lane_fft.

#include <memory>

#include "cpu/fft/batch_fft.hpp"

namespace tilefft::cpu {

/// For contiguous complex lines.
template <class T>
std::unique_ptr<batch_fft<T>> make_rader_line(const target<T>& on, const recipe& recipe,
                                              bool backward, double scale);

}  // namespace tilefft::cpu
