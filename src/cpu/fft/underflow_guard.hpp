#pragma once

// Keeps a scale that is folded into twiddles from flushing tiny lines to zero.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "cpu/kernels/kernels.hpp"

namespace tilefft::cpu {

/// A scale costs nothing where a transform multiplies anyway, but that is before its last sums. A
/// scale below 1 then makes values far smaller than the results, and tiny ones would underflow.
///
/// So a line whose values are all tiny is multiplied by a power of two on its way in, and divided
/// by it on its way out. The first value of most lines shows that they need no such care.
template <class T>
class underflow_guard {
 public:
  /// For contiguous lines of so many complex values, before and after the transform.
  underflow_guard(std::int64_t inputs, std::int64_t outputs, double scale)
      : inputs_(2 * inputs), outputs_(2 * outputs) {
    if (scale == 0 || std::abs(scale) >= 1) return;
    limit_ = static_cast<T>(std::min(std::numeric_limits<T>::min() * gain / std::abs(scale), 1.0));
  }

  /// Calls transform(from, to, count, factor), which must also multiply by the factor, for all the
  /// lines. Where the factor is not 1, the count is.
  template <class Transform>
  void run(const lines<const T>& from, const lines<T>& to, std::int64_t count,
           const Transform& transform) const {
    std::int64_t done = 0;
    for (std::int64_t i = 0; limit_ > 0 && i < count; ++i) {
      const T* const line = from.line(i).data;
      if (std::abs(*line) >= limit_ || !is_tiny(line)) continue;
      if (done < i) transform(from.line(done), to.line(done), i - done, T{1});
      lines<T> result = to.line(i);
      result.stream = false;
      transform(from.line(i), result, 1, gain);
      for (std::int64_t j = 0; j < outputs_; ++j) result.data[j] *= 1 / gain;
      done = i + 1;
    }
    if (done < count) transform(from.line(done), to.line(done), count - done, T{1});
  }

 private:
  static constexpr T epsilon = std::numeric_limits<T>::epsilon(), gain = 1 / (epsilon * epsilon);

  /// Whether all values are below the limit, and not all are 0. The inner loop can be vectorised.
  [[nodiscard]] bool is_tiny(const T* line) const {
    constexpr std::int64_t together = 64;
    int large = 0, nonzero = 0;
    for (std::int64_t first = 0; first < inputs_ && large == 0; first += together) {
      for (std::int64_t j = first; j < std::min(first + together, inputs_); ++j) {
        large |= std::abs(line[j]) >= limit_ ? 1 : 0;
        nonzero |= line[j] != 0 ? 1 : 0;
      }
    }
    return large == 0 && nonzero != 0;
  }

  std::int64_t inputs_, outputs_;  ///< In scalars.
  T limit_ = 0;
};

}  // namespace tilefft::cpu
