#pragma once

// The cut of a batch of lines into tiles.

#include <algorithm>
#include <cstdint>

#include "cpu/search/recipe.hpp"

namespace tilefft::cpu {

/// Cuts lines into tiles of `width`. The last tile takes in a remainder too small to fill the
/// lanes.
class tiling {
 public:
  tiling() = default;
  tiling(std::int64_t lines, std::int64_t width, int lanes)
      : lines_(lines),
        width_(width),
        count_(std::max<std::int64_t>(lines - lanes, 0) / width + 1) {}

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::int64_t first(std::int64_t tile) const { return tile * width_; }
  [[nodiscard]] std::int64_t size(std::int64_t tile) const {
    return tile + 1 < count_ ? width_ : lines_ - first(tile);
  }
  /// The size of the largest tile.
  [[nodiscard]] std::int64_t most() const { return std::max(size(0), size(count_ - 1)); }

 private:
  std::int64_t lines_ = 0, width_ = 1, count_ = 0;
};

/// How many lines a tile should have.
///
/// A tile takes a third of L1, and leaves the rest to the data that streams past it. But where the
/// lines are columns in main memory (`far`), it is wide enough for rows of far_row_bytes, even if
/// it then outgrows L2.
inline std::int64_t tile_width(const machine& host, const recipe& recipe, bool far) {
  constexpr std::int64_t most_tile_bytes = 2200 << 10;  // Within a thread's 4 MiB.
  constexpr std::int64_t arrays_in_level_1 = 3;         // The tile, its input and its output.
  const std::int64_t group_bytes = group_packs(recipe) * host.pack_bytes();
  const std::int64_t near_groups = host.level_1_bytes / arrays_in_level_1 / group_bytes;
  const std::int64_t far_groups =
      far ? std::min(far_row_bytes / host.pack_bytes(), most_tile_bytes / group_bytes) : 0;
  return std::max({near_groups, far_groups, std::int64_t{1}}) * host.lanes;
}

}  // namespace tilefft::cpu
