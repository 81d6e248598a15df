#pragma once

// The choice of a transform with the lanes along a line.

#include "cpu/fft/batch_fft.hpp"

namespace tilefft::cpu {

/// Transforms contiguous lines of complex values, one after another.
template <class T>
std::unique_ptr<batch_fft<T>> make_line_fft(const target<T>& on, const recipe& recipe,
                                            direction direction, double scale);

}  // namespace tilefft::cpu
