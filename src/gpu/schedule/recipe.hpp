#pragma once

// A recipe: every choice that decides how a program runs on a GPU, as plain data. The search ranks
// recipes, tuning times and saves them, and a schedule follows from one with no further choice.
//
// Throughout src/gpu, a group is a CUDA thread block (an OpenCL work-group). Shared memory is what
// the IR and device_limits call local memory, and an SM is their compute unit. A point is one
// complex value, and a line is the points of one transform. docs/internals/gpu.md has pictures.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/rewrite.hpp"

namespace tilefft::gpu {

using planner::shape;

/// The largest butterfly that a thread computes in its registers.
inline constexpr int largest_radix = 64;

enum class fft_method : std::uint8_t {
  direct,     ///< Cooley-Tukey: the radices multiply to the length n.
  rader,      ///< A convolution for a prime n: they multiply to n - 1.
  bluestein,  ///< A convolution for any n: they multiply to at least 2n - 2.
};

/// How a tile transforms one axis. A real axis of length 2n counts as n complex points.
struct axis_recipe {
  fft_method method = fft_method::direct;
  std::vector<int> radices;  ///< In the order of their stages.

  /// The product of the radices.
  [[nodiscard]] std::int64_t points() const;
  friend bool operator==(const axis_recipe&, const axis_recipe&) = default;
};

/// Where a tile's points live between its stages.
enum class tile_level : std::uint8_t {
  shared_memory,
  /// The threads keep the tile in their registers. They exchange its real parts and then its
  /// imaginary parts, so it needs half the shared memory. A recipe's text calls this "held".
  registers,
  /// The same in four steps, each with half of a part's bits. Its text is "held_in_quarters".
  registers_in_quarters,
  /// The shared memory of a cluster of groups, among which one digit of the tile is spread.
  cluster,
};

/// The part of one pass that one group, or one cluster, computes.
struct tile_recipe {
  std::vector<axis_recipe> axes;  ///< In the order of the pass's axes.
  /// For each dimension that is not transformed, how many of its positions the tile takes.
  /// Dimensions past the end of the list have a width of 1.
  shape widths;
  /// Adds a stage that copies between global and shared memory in the order of global memory, so
  /// that the accesses are coalesced. The half spectrum of a real transform has such a stage
  /// unless it is paired. There, the flag makes a thread take one bin and not the pair of bins k
  /// and n / 2 - k.
  bool copy_in = false, copy_out = false;
  /// Most twiddles are computed as the product of two table entries, which trades loads for
  /// arithmetic.
  bool chained = false;
  /// The stage that meets a half spectrum also computes the butterflies beside it, two in an item.
  /// That spares a pass through shared memory.
  bool paired = false;
  tile_level level = tile_level::shared_memory;
  /// In a cluster: its groups, and the stage whose digit is spread among them, which alone reaches
  /// into other groups' shared memory. Stages count from 0, without copies.
  int groups = 1, spread = 0;

  /// The steps in which a point passes through shared memory.
  [[nodiscard]] constexpr int exchange_steps() const {
    return level == tile_level::registers ? 2 : level == tile_level::registers_in_quarters ? 4 : 1;
  }
  [[nodiscard]] bool in_registers() const { return exchange_steps() > 1; }
  [[nodiscard]] std::int64_t width(int dimension) const {
    return static_cast<std::size_t>(dimension) < widths.size() ? widths[dimension] : 1;
  }
  friend bool operator==(const tile_recipe&, const tile_recipe&) = default;
};

/// One kernel launch, with a tile for each of its passes. Several passes are fused: they take the
/// data in pieces, so that each finds the results of the one before it in the L2 cache.
struct launch_recipe {
  std::vector<tile_recipe> tiles;
  int threads = 1;  ///< In a group.
  /// The occupancy: how many groups must fit on one SM. It bounds their registers and shared
  /// memory.
  int resident = 1;
  /// Fused: the size to aim for in a piece.
  std::int64_t piece_kib = 0;
  /// Fused: how far each pass runs ahead of the next, beyond the one piece that it must.
  std::int64_t lag_kib = 0;
  /// Each group prefetches into L2 its share of a tile that will soon start.
  bool prefetch = false;
  /// The first loads, or the last stores, tell the caches to evict their data first.
  bool stream_in = false, stream_out = false;

  friend bool operator==(const launch_recipe&, const launch_recipe&) = default;
};

struct recipe {
  std::vector<planner::cut> cuts;       ///< Together they cover the program's passes, in order.
  std::vector<launch_recipe> launches;  ///< Together they cover the passes that the cuts leave.

  friend bool operator==(const recipe&, const recipe&) = default;
};

constexpr std::int64_t point_bytes(scalar_type precision) {
  return 2 * static_cast<std::int64_t>(size_of(precision));
}

/// The shared memory that one point of a tile takes.
constexpr std::int64_t shared_bytes_per_point(const tile_recipe& recipe, scalar_type precision) {
  return point_bytes(precision) / recipe.exchange_steps();
}

/// One line of words, which from_text reads back.
std::string to_text(const recipe& recipe);
/// Empty if the text is not a recipe. Whether it suits a program is for make_schedule to say.
std::optional<recipe> from_text(std::string_view text);

}  // namespace tilefft::gpu
