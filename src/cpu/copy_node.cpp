#include "cpu/copy_node.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "math/factor.hpp"
#include "plan/layout.hpp"
#include "support/aligned.hpp"

namespace tilefft::cpu {
namespace {

/// Copies elements that are `Words` unsigned integers each, so that every bit of a NaN is kept.
template <class Word, int Words>
class copy_node final : public node {
 public:
  explicit copy_node(copy_plan plan)
      : plan_(std::move(plan)), row_(plan_.loops[plan_.row]), column_(plan_.loops[plan_.column]) {}

  void run(worker& self, const call_memory& memory, const origin* slice) const override {
    const runtime::array_handles in = memory.array_of(plan_.load);
    const runtime::array_handles out = memory.array_of(plan_.store);
    const std::int64_t load = start_of(plan_.load, slice), store = start_of(plan_.store, slice);
    const auto copy = [&](void* from, void* to, std::int64_t begin, std::int64_t end) {
      copy_tiles(static_cast<element*>(from) + load, static_cast<element*>(to) + store, begin, end);
    };
    parallel_ranges(self, plan_.threads, plan_.tile_count,
                    [&](worker& /*runner*/, std::int64_t begin, std::int64_t end) {
                      copy(in.first, out.first, begin, end);
                      if (plan_.load.split) copy(in.second, out.second, begin, end);
                    });
  }

  [[nodiscard]] std::size_t table_bytes() const override { return 0; }

 private:
  struct [[gnu::may_alias]] element {
    Word words[Words];
  };
  static constexpr std::int64_t edge = transpose_tile(sizeof(element));

  /// A tile passes through this buffer, so that each side of a transpose moves whole cache lines
  /// once. Otherwise strides that are powers of two would evict them between their elements.
  using tile_buffer = element[edge][edge];

  static std::int64_t start_of(const planner::side& array, const origin* slice) {
    std::int64_t index = array.offset;
    for (; slice != nullptr; slice = slice->outer) {
      if (slice->reuses_scratch && array.role == planner::array_role::scratch) continue;
      index += slice->start * array.strides[slice->dimension];
    }
    return index;
  }

  void copy_tiles(element* from, element* to, std::int64_t begin, std::int64_t end) const {
    const std::vector<copy_loop>& loops = plan_.loops;
    std::array<std::int64_t, planner::max_dimensions + 1> position;
    std::int64_t rest = begin;
    for (std::size_t l = 0; l < loops.size(); ++l) {
      const std::int64_t tiles = math::ceil_div(loops[l].extent, loops[l].tile);
      position[l] = std::exchange(rest, rest / tiles) % tiles * loops[l].tile;
    }
    for (; begin < end; ++begin) {
      std::int64_t load = 0, store = 0;
      for (std::size_t l = 0; l < loops.size(); ++l) {
        const std::int64_t p = position[l];
        load += (loops[l].is_negated && p > 0 ? loops[l].extent - p : p) * loops[l].load_stride;
        store += p * loops[l].store_stride;
      }
      copy_tile(from + load, to + store, position[plan_.row], position[plan_.column]);
      for (std::size_t l = 0; l < loops.size(); ++l) {
        position[l] += loops[l].tile;
        if (position[l] < loops[l].extent) break;
        position[l] = 0;
      }
    }
  }

  /// The tile that starts at these positions along a row and along a column.
  void copy_tile(element* from, element* to, std::int64_t along_row,
                 std::int64_t along_column) const {
    const std::int64_t width = std::min(row_.tile, row_.extent - along_row);
    if (!plan_.transposes) return copy_line(from, row_.load_stride, to, row_.store_stride, width);
    if (plan_.exchanges && along_row > along_column) return;  // Its partner moves it.

    const std::int64_t height = std::min(column_.tile, column_.extent - along_column);
    if (!plan_.exchanges && row_.store_stride == 1) prefetch_tile(to, width, height);
    tile_buffer tile;
    load_tile(from, tile, width, height);
    if (plan_.exchanges && along_row < along_column) {
      tile_buffer partner;
      load_tile(to, partner, height, width);
      store_tile(partner, from, height, width);
    }
    store_tile(tile, to, width, height);
  }

  /// Each row of the output starts in another page, where no hardware prefetcher expects it.
  void prefetch_tile(const element* to, std::int64_t width, std::int64_t height) const {
    constexpr std::int64_t per_line = cache_line / sizeof(element);
    for (std::int64_t j = 0; j < height; ++j, to += column_.store_stride) {
      for (std::int64_t i = 0; i < width; i += per_line) __builtin_prefetch(to + i, 1, 2);
    }
  }

  void load_tile(const element* from, tile_buffer& tile, std::int64_t width,
                 std::int64_t height) const {
    for (std::int64_t i = 0; i < width; ++i) {
      copy_line(from + i * row_.load_stride, column_.load_stride, tile[i], 1, height);
    }
  }

  void store_tile(const tile_buffer& tile, element* to, std::int64_t width,
                  std::int64_t height) const {
    const std::int64_t stride = row_.store_stride;
    for (std::int64_t j = 0; j < height; ++j, to += column_.store_stride) {
      if (width == edge && stride == 1) {  // With constant bounds, the compiler makes vectors.
        for (std::int64_t i = 0; i < edge; ++i) to[i] = tile[i][j];
      } else {
        for (std::int64_t i = 0; i < width; ++i) to[i * stride] = tile[i][j];
      }
    }
  }

  void copy_line(const element* from, std::int64_t from_stride, element* to, std::int64_t to_stride,
                 std::int64_t count) const {
    if (from_stride == 1 && to_stride == 1 && !plan_.conjugates) {
      std::memcpy(to, from, count * sizeof(element));
      return;
    }
    const auto sign = static_cast<Word>(Word{plan_.conjugates} << (8 * sizeof(Word) - 1));
    for (std::int64_t i = 0; i < count; ++i) {
      element value = from[i * from_stride];
      value.words[Words - 1] ^= sign;
      to[i * to_stride] = value;
    }
  }

  copy_plan plan_;
  copy_loop row_, column_;
};

template <class Word>
std::unique_ptr<node> make_node(copy_plan plan) {
  if (plan.load.element.is_complex && !plan.load.split) {
    return std::make_unique<copy_node<Word, 2>>(std::move(plan));
  }
  return std::make_unique<copy_node<Word, 1>>(std::move(plan));
}

}  // namespace

std::unique_ptr<node> make_copy_node(copy_plan plan) {
  const std::size_t scalar_bytes = size_of(plan.load.element.scalar);
  if (scalar_bytes == 2) return make_node<std::uint16_t>(std::move(plan));
  if (scalar_bytes == 4) return make_node<std::uint32_t>(std::move(plan));
  return make_node<std::uint64_t>(std::move(plan));
}

}  // namespace tilefft::cpu
