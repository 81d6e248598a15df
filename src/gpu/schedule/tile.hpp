#pragma once

// A tile is a box of digits. An axis of length r0 r1 r2 has three: its input index is
// (d0 r1 + d1) r2 + d2, and its output index is d0 + r0 (d1 + r1 d2). A stage transforms one digit
// in place, so a point keeps its place in local memory from first to last, a stage needs one
// barrier, and the threads of each stage may walk the other digits in whatever order suits memory.

#include <cstdint>
#include <vector>

#include "gpu/schedule/recipe.hpp"
#include "plan/layout.hpp"
#include "plan/pass.hpp"

namespace tilefft::gpu {

using planner::volume;

/// The points whose loads a thread starts before it waits for one.
inline constexpr std::int64_t points_in_flight = 16;

/// A dimension that is not transformed has one digit, with weights of 1.
struct digit {
  int dimension;
  std::int64_t extent;
  std::int64_t in_weight, out_weight;
};

enum class stage_kind : std::uint8_t {
  copy_in,   ///< Also turns a half spectrum into the spectrum of packed reals.
  forward,   ///< A butterfly, then twiddles.
  turn,      ///< A butterfly, the product with a spectrum, and the first butterfly of the way back.
  back,      ///< Twiddles, then a butterfly: from output order to input order.
  copy_out,  ///< Also turns the spectrum of packed reals into a half spectrum.
};

struct stage {
  stage_kind kind;
  int legs = -1;  ///< The digit that a butterfly spans.
  std::vector<int>
      lanes{};  ///< The other digits, from the one that neighbouring threads differ in.
  bool meets_memory = false;  ///< Global memory decides the order of the lanes.
};

struct tile {
  tile(const planner::pass& step, const tile_plan& plan);

  method how;       ///< Only a tile with one axis has another than direct.
  bool round_trip;  ///< It goes forward and back, and so ends in input order.
  /// For each dimension, the points that the tile loads and stores, without Bluestein's padding.
  shape extents;
  /// The same without those that the store crops off the end.
  shape stored;
  /// By dimension in the order of the load's memory, and within one by rising input weight.
  std::vector<digit> digits;
  std::vector<stage> stages;

  [[nodiscard]] std::int64_t points() const;
  /// The digits in the order of a side's memory, but for one.
  [[nodiscard]] std::vector<int> in_memory_order(const planner::side& way, bool by_output,
                                                 int except) const;
};

/// The complex points along an axis of a pass.
std::int64_t axis_points(const planner::pass& step, int axis);

/// Every thread of a held tile computes, with or without a point of its own, so its middle stages
/// may touch nothing but tables.
inline bool can_be_held(const planner::pass& step, method how) {
  return !step.filter && how != method::rader;
}

/// Like planner::step_size, but a dimension that does not move in memory comes last.
std::int64_t memory_rank(const planner::side& way, int dimension);

/// The dimensions of a pass, from the fastest in a side's memory.
std::vector<int> dimensions_by_speed(const planner::side& way);

}  // namespace tilefft::gpu
