#pragma once

#include <cstdint>
#include <limits>

#include "math/complex.hpp"

namespace tilefft::cpu {

/// Rows of bytes in memory.
struct region {
  std::int64_t row_bytes = 0;
  std::int64_t rows = 1;
  std::int64_t stride = 0;
};

/// Fetches the memory of the next tile, a little at a time, while the kernels work on this one.
/// Left to the hardware, a thread would wait for memory and compute by turns.
class lookahead {
 public:
  /// Spreads the fetches of a region over this many sweeps through as much data. A second region of
  /// the same shape may go with it. Neither need exist.
  void aim(const void* start, const region& shape, double sweeps, const void* second = nullptr) {
    const std::int64_t fetches = (shape.row_bytes + chunk - 1) / chunk;
    pace_ = 1 + static_cast<std::int64_t>(sweeps * static_cast<double>(shape.row_bytes) /
                                          static_cast<double>(fetches));
    row_ = reinterpret_cast<std::uintptr_t>(start);
    to_second_ = second != nullptr ? reinterpret_cast<std::uintptr_t>(second) - row_ : 0;
    shape_ = shape;
    offset_ = debt_ = 0;
  }

  /// Tells of a sweep through this many bytes of packs.
  TILEFFT_INLINE void advance(std::int64_t work) {
    for (debt_ += work; __builtin_expect(debt_ > 0, 0); debt_ -= pace_) {
      const std::uintptr_t at = row_ + offset_;
      fetch(at);
      if (to_second_ != 0) fetch(at + to_second_);
      offset_ += chunk;
      if (offset_ < shape_.row_bytes) continue;
      offset_ = 0;
      row_ += shape_.stride;
      if (--shape_.rows == 0) debt_ = idle;
    }
  }

 private:
  static constexpr std::int64_t chunk = 256;
  static constexpr std::int64_t idle = std::numeric_limits<std::int64_t>::min() / 2;

  TILEFFT_INLINE static void fetch(std::uintptr_t at) {
#pragma GCC unroll 4
    for (int line = 0; line < chunk; line += 64) {
      __builtin_prefetch(reinterpret_cast<const void*>(at + line), 0, 2);
    }
  }

  std::int64_t debt_ = idle, pace_ = 1, offset_ = 0;
  std::uintptr_t row_ = 0, to_second_ = 0;
  region shape_;
};

}  // namespace tilefft::cpu
