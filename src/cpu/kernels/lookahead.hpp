#pragma once

// Software prefetching, paced by the work of the kernels.

#include <array>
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

/// Prefetches the next tile into L2, a little at a time, while the kernels work on this one. Left
/// to the hardware, a thread would alternate between waiting for memory and computing.
///
/// The kernels report the bytes that they sweep. For every `pace_` of those, which is the expected
/// work over the number of prefetches, it prefetches `prefetch_bytes`.
class lookahead {
 public:
  /// Drops what is left to prefetch. What is added next is spread over this many bytes of work.
  void begin(double work) {
    work_ = work;
    waiting_ = prefetches_ = 0;
    debt_ = idle;
  }

  /// Adds a region, to be prefetched before the others. A second one of the same shape may go with
  /// it. Neither need be mapped, since a prefetch does not fault.
  void add(const void* start, const region& shape, const void* second = nullptr) {
    if (prefetches_ > 0) {
      if (waiting_ == std::ssize(later_)) return;
      later_[waiting_++] = now_;
    }
    const auto row = reinterpret_cast<std::uintptr_t>(start);
    now_ = {row, second != nullptr ? reinterpret_cast<std::uintptr_t>(second) - row : 0, shape};
    prefetches_ += (shape.row_bytes + prefetch_bytes - 1) / prefetch_bytes * shape.rows;
    pace_ = 1 + static_cast<std::int64_t>(work_ / static_cast<double>(prefetches_));
    offset_ = debt_ = 0;
  }

  /// Spreads the prefetches of one region over this many sweeps through as much data.
  void aim(const void* start, const region& shape, double sweeps, const void* second = nullptr) {
    begin(sweeps * static_cast<double>(shape.row_bytes * shape.rows));
    add(start, shape, second);
  }

  /// Reports a sweep through this many bytes of packs, and issues the prefetches that are due.
  TILEFFT_INLINE void advance(std::int64_t work) {
    for (debt_ += work; __builtin_expect(debt_ > 0, 0); debt_ -= pace_) {
      const std::uintptr_t at = now_.row + offset_;
      prefetch(at);
      if (now_.to_second != 0) prefetch(at + now_.to_second);
      offset_ += prefetch_bytes;
      if (offset_ < now_.shape.row_bytes) continue;
      offset_ = 0;
      now_.row += now_.shape.stride;
      if (--now_.shape.rows > 0) continue;
      if (waiting_ > 0) {
        now_ = later_[--waiting_];
      } else {
        debt_ = idle;
      }
    }
  }

 private:
  static constexpr std::int64_t prefetch_bytes = 256;
  static constexpr std::int64_t idle = std::numeric_limits<std::int64_t>::min() / 2;

  struct cursor {
    std::uintptr_t row = 0, to_second = 0;
    region shape;
  };

  TILEFFT_INLINE static void prefetch(std::uintptr_t at) {
#pragma GCC unroll 4
    for (int line = 0; line < prefetch_bytes; line += 64) {
      __builtin_prefetch(reinterpret_cast<const void*>(at + line), 0, 2);
    }
  }

  /// The debt is the work that has been reported and not yet answered by a prefetch.
  std::int64_t debt_ = idle, pace_ = 1, offset_ = 0;
  cursor now_;
  std::int64_t waiting_ = 0, prefetches_ = 0;
  double work_ = 0;
  std::array<cursor, 3> later_{};
};

}  // namespace tilefft::cpu
