#pragma once

// The spectrum of the kernel that Rader's or Bluestein's algorithm convolves with.

#include <vector>

#include "cpu/fft/batch_fft.hpp"
#include "math/prime_tables.hpp"

namespace tilefft::cpu {

/// A transform along a line that is already built: forward, in double, and with a scale of 1.
struct built_transform {
  const batch_fft<double>* fft = nullptr;
  std::int64_t scratch_size = 0;
};

/// The forward transform of a kernel, times `scale` over its length, and perhaps conjugated. It is
/// computed in double whatever T is: by `given` if that is set, and else by a transform that is
/// chosen here and used only once.
template <class T>
std::vector<math::complex<T>> kernel_spectrum(const target<T>& on, math::table kernel,
                                              double scale = 1, bool conjugate = false,
                                              const built_transform& given = {});

}  // namespace tilefft::cpu
