#pragma once

// What the reference and the peers on the CPU share.

#include <fftw3.h>

#include <cstddef>
#include <mutex>
#include <vector>

namespace tilefft::bench {

/// FFTW's planner is not thread-safe.
inline std::mutex fftw_planner;

inline fftw_iodim64 fftw_dimension(std::size_t count, std::size_t in_stride,
                                   std::size_t out_stride) {
  return {static_cast<std::ptrdiff_t>(count), static_cast<std::ptrdiff_t>(in_stride),
          static_cast<std::ptrdiff_t>(out_stride)};
}

/// Row-major axes whose elements are `stride` apart. With `halved`, the output is a half spectrum.
inline std::vector<fftw_iodim64> fftw_axes(const std::vector<std::size_t>& lengths,
                                           std::size_t stride = 1, bool halved = false) {
  std::vector<fftw_iodim64> axes(lengths.size());
  std::size_t in = stride, out = stride;
  for (std::size_t d = lengths.size(); d-- > 0;) {
    axes[d] = fftw_dimension(lengths[d], in, out);
    in *= lengths[d];
    out *= halved && d + 1 == lengths.size() ? lengths[d] / 2 + 1 : lengths[d];
  }
  return axes;
}

}  // namespace tilefft::bench
