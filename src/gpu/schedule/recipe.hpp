#pragma once

// Every choice that decides how a program runs on a GPU, as plain data. The search ranks recipes,
// tuning times and saves them, and a schedule follows from one with no further choice.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/rewrite.hpp"

namespace tilefft::gpu {

using planner::shape;

inline constexpr int largest_radix = 64;

enum class method : std::uint8_t {
  direct,     ///< The radices multiply to the length n.
  rader,      ///< To n - 1, for a prime n.
  bluestein,  ///< To at least 2n - 2.
};

/// How a tile transforms one axis. A real axis of length 2n counts as n complex points.
struct axis_plan {
  method how = method::direct;
  std::vector<int> radices;

  [[nodiscard]] std::int64_t points() const;
  friend bool operator==(const axis_plan&, const axis_plan&) = default;
};

/// The share of one pass that a group takes.
struct tile_plan {
  std::vector<axis_plan> axes;  ///< In the order of the pass's axes.
  /// How many lines of each dimension that is not transformed; 1 where the list ends.
  shape widths;
  /// The data passes through local memory on its way in or out, so that threads can follow the
  /// order of global memory. A half spectrum, which always does, then goes bin by bin, not in
  /// pairs.
  bool copy_in = false, copy_out = false;
  /// Most twiddles are products of two table entries: more arithmetic, fewer loads.
  bool chained = false;
  /// The threads hold the whole tile in registers, and exchange its real parts and then its
  /// imaginary parts, in half the local memory.
  bool held = false;

  [[nodiscard]] std::int64_t width(int dimension) const {
    return static_cast<std::size_t>(dimension) < widths.size() ? widths[dimension] : 1;
  }
  friend bool operator==(const tile_plan&, const tile_plan&) = default;
};

/// One kernel. With several tiles it runs as many passes, a piece of the data at a time, so that
/// each finds the results of the one before it in the cache.
struct launch_plan {
  std::vector<tile_plan> tiles;
  int threads = 1;
  int resident = 1;            ///< The groups that share a compute unit.
  std::int64_t piece_kib = 0;  ///< The size to aim for in a piece.
  std::int64_t lag_kib = 0;    ///< How far each pass runs ahead of the next, beyond one piece.
  bool prefetch = false;       ///< A group fetches the tile of its successor into the cache.
  bool stream_in = false, stream_out = false;  ///< The cache should drop this data first.

  friend bool operator==(const launch_plan&, const launch_plan&) = default;
};

struct recipe {
  std::vector<planner::cut> cuts;     ///< Together they cover the program's passes, in order.
  std::vector<launch_plan> launches;  ///< Together they cover the passes that the cuts leave.

  friend bool operator==(const recipe&, const recipe&) = default;
};

/// One line of words, which from_text reads back.
std::string to_text(const recipe& how);
/// Empty if the text is not a recipe. Whether it suits a program is for make_schedule to say.
std::optional<recipe> from_text(std::string_view text);

}  // namespace tilefft::gpu
