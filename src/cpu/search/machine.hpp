#pragma once

// What the search knows of a processor. It is plain data, so a test can describe any processor.

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <tilefft/element.hpp>

#include "support/aligned.hpp"

namespace tilefft::cpu {

/// The shortest row that is worth reading from main memory. A strided walk meets a new
/// page with each row, and a row must be this long to repay the TLB miss.
inline constexpr std::int64_t far_row_bytes = 256;

/// The L1 cache keeps this many cache lines in each set. Rows that lie a multiple of
/// `conflict_stride_bytes` apart fall into one or two sets, so more of them evict each other.
inline constexpr int level_1_associativity = 8;
inline constexpr std::int64_t conflict_stride_bytes = 2048;

/// Element-wise work on a line takes a segment of at most this many positions at a time. That
/// bounds its temporary arrays, and lets threads divide a long line.
inline constexpr std::int64_t segment_points = 8192;

/// The library promises that a thread needs at most 4 MiB beyond one copy of a transform. A pass
/// plans to use this much of that, and leaves the rest for the small tables that it does not count.
inline constexpr std::int64_t thread_bytes = 3400 << 10;

/// The data caches that one core can use.
struct cache_sizes {
  std::int64_t level_1_bytes = 32 << 10;
  std::int64_t level_2_bytes = 256 << 10;
  std::int64_t level_3_bytes = 8 << 20;

  bool operator==(const cache_sizes&) const = default;

  /// How much input to work on at once, so that it stays in L1 beside its output, a tile and the
  /// tables: a quarter of the cache for each.
  [[nodiscard]] std::int64_t resident_bytes() const { return level_1_bytes / 4; }

  /// A long line goes through the workspace in tiles, which threads can divide among them. A
  /// shorter one stays with one thread, which may hold several copies of it in its 4 MiB.
  [[nodiscard]] bool is_long(std::int64_t bytes) const {
    constexpr std::int64_t longest_short_line_bytes = 1 << 20;
    return bytes > std::min(2 * level_2_bytes, longest_short_line_bytes);
  }

  /// Whether a result has left the caches once this many more bytes are read, and as many written.
  [[nodiscard]] bool outlasts_caches(double bytes) const {
    constexpr double usable_fraction = 0.9;
    return 2 * bytes >= usable_fraction * static_cast<double>(level_3_bytes);
  }
};

/// An instruction set, as far as the search cares.
struct vector_unit {
  std::string_view name;
  int vector_bytes = 16;

  [[nodiscard]] int lanes(scalar_type precision) const {
    return vector_bytes / static_cast<int>(size_of(precision));
  }
};

/// The limits that a schedule is chosen for.
struct host_limits {
  std::vector<vector_unit> vector_units;  ///< Widest first.
  int threads = 1;
  cache_sizes caches{};
};

/// The caches, with one vector unit and one precision: all that a recipe depends on.
struct machine : cache_sizes {
  int lanes = 4;
  std::int64_t point_bytes = 8;  ///< Of one complex value.

  bool operator==(const machine&) const = default;

  [[nodiscard]] std::int64_t scalar_bytes() const { return point_bytes / 2; }
  [[nodiscard]] std::int64_t pack_bytes() const { return lanes * point_bytes; }
  [[nodiscard]] std::int64_t cache_line_scalars() const {
    return std::int64_t{cache_line} / scalar_bytes();
  }
  /// The fewest points that fill both whole packs and whole cache lines, as non-temporal stores
  /// must.
  [[nodiscard]] std::int64_t streamed_points() const {
    return std::max<std::int64_t>(lanes, cache_line / point_bytes);
  }
  /// How many contiguous lines of n points stay in L1. A kernel takes so many in one
  /// call, which spreads the call's overhead over short lines.
  [[nodiscard]] std::int64_t lines_together(std::int64_t n) const {
    return std::max<std::int64_t>(resident_bytes() / (n * point_bytes), 1);
  }
  [[nodiscard]] bool is_long_line(std::int64_t n) const { return is_long(n * point_bytes); }
};

}  // namespace tilefft::cpu
