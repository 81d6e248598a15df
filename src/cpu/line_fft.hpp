#pragma once

#include "cpu/batch_fft.hpp"

namespace tilefft::cpu {

/// Transforms lines of complex values, one after another. They must be contiguous, unless they are
/// long and take a four-step transform.
template <class T>
std::unique_ptr<batch_fft<T>> make_line_fft(const target<T>& on, const recipe& how, direction way,
                                            double scale);

inline constexpr std::int64_t stretch = 8192;

/// Calls body(worker, begin, end) on the stretches of [0, n), for work along a line that threads
/// can share.
template <class Body>
void each_stretch(worker& self, int threads, std::int64_t n, const Body& body) {
  parallel_for(self, threads, (n + stretch - 1) / stretch, [&](worker& runner, std::int64_t i) {
    body(runner, i * stretch, i * stretch + stretch < n ? i * stretch + stretch : n);
  });
}

}  // namespace tilefft::cpu
