#pragma once

#include <algorithm>
#include <cstdint>

#include "support/aligned.hpp"

namespace tilefft::cpu {

/// A row from beyond the caches must be this long to repay the search for its page.
inline constexpr std::int64_t far_row_bytes = 256;

/// Rows a multiple of this apart crowd into sets of the first cache, which has 8 ways.
inline constexpr std::int64_t crowding_bytes = 2048;

/// The data caches that one core can use.
struct cache_sizes {
  std::int64_t level_1_bytes = 32 << 10;
  std::int64_t level_2_bytes = 256 << 10;
  std::int64_t level_3_bytes = 8 << 20;

  /// A long line goes through the workspace in tiles, which threads can share. A shorter one stays
  /// with one thread, which may hold several copies of it.
  [[nodiscard]] bool is_long(std::int64_t bytes) const {
    return bytes > std::min<std::int64_t>(2 * level_2_bytes, 1 << 20);
  }

  /// Whether a result will have left the caches once this many bytes more are read and written.
  [[nodiscard]] bool outlasts_caches(double bytes) const {
    return 2 * bytes >= 0.9 * static_cast<double>(level_3_bytes);
  }
};

/// The sizes that the choice of a method depends on.
struct machine : cache_sizes {
  int lanes = 4;
  std::int64_t point_bytes = 8;  ///< Of one complex value.

  [[nodiscard]] std::int64_t pack_bytes() const { return lanes * point_bytes; }
  /// The fewest points that fill both whole packs and whole cache lines.
  [[nodiscard]] std::int64_t streamed_points() const {
    return std::max<std::int64_t>(lanes, cache_line / point_bytes);
  }
  /// How many contiguous lines to take at once, so that short ones share the cost of the calls.
  [[nodiscard]] std::int64_t lines_together(std::int64_t n) const {
    return std::max<std::int64_t>(level_1_bytes / 4 / (n * point_bytes), 1);
  }
  [[nodiscard]] bool is_long_line(std::int64_t n) const { return is_long(n * point_bytes); }
};

}  // namespace tilefft::cpu
