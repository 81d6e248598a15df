#pragma once

#include "cpu/fft/batch_fft.hpp"

namespace tilefft::cpu {

/// Transforms contiguous lines of complex values, one after another.
template <class T>
std::unique_ptr<batch_fft<T>> make_line_fft(const target<T>& on, const recipe& how, direction way,
                                            double scale);

}  // namespace tilefft::cpu
