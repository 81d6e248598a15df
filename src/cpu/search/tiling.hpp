#pragma once

#include <algorithm>
#include <cstdint>

#include "cpu/search/recipe.hpp"

namespace tilefft::cpu {

/// Cuts lines into tiles of `width`. The last tile takes in a rest too small to fill the lanes.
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
/// A tile leaves most of the first cache to the data that streams past it. But where columns come
/// from `far` beyond the caches, it takes long rows, even if it then outgrows the second cache.
inline std::int64_t tile_width(const machine& host, const recipe& how, bool far) {
  constexpr std::int64_t most_tile_bytes = 2200 << 10;
  const std::int64_t group_bytes = group_packs(how) * host.pack_bytes();
  const std::int64_t near_groups = host.level_1_bytes / 3 / group_bytes;
  const std::int64_t far_groups =
      far ? std::min(far_row_bytes / host.pack_bytes(), most_tile_bytes / group_bytes) : 0;
  return std::max({near_groups, far_groups, std::int64_t{1}}) * host.lanes;
}

}  // namespace tilefft::cpu
