#pragma once

#include <vector>

#include "cpu/fft/batch_fft.hpp"
#include "cpu/node.hpp"
#include "cpu/search/tiling.hpp"
#include "plan/pass.hpp"

namespace tilefft::cpu {

/// How many bytes a program goes through between a pass's use of its data and the uses on either
/// side. They tell which cache the data is in.
struct reuse {
  double before = 0, after = 0;
  /// The pass stores to memory that it does not load.
  bool fresh_store = false;
  /// How many more passes then work on the same piece.
  int followers = 0;
};

/// How to run a pass with one transformed axis, as plain data.
///
/// The pass's lines are cut into blocks of neighbours. A side whose lines the transform cannot
/// reach itself is staged: its block goes through a buffer.
struct pass_plan {
  /// With its batch dimensions merged, maps for the mirrored bins of an odd or tiled real line, and
  /// a filter on real values made a real pass if its length is even.
  planner::pass step;
  int axis = 0;
  int across = 0;            ///< The dimension of a block's lines.
  std::vector<int> outer{};  ///< The other dimensions with more than one position, fastest first.
  tiling blocks{};
  std::int64_t block_count = 1;  ///< Over all dimensions.

  line_task task{};
  /// An odd real line, taken as a complex one. The imaginary part of its bin 0 must be set to 0.
  bool real_zero_bin = false;
  const isa* instructions = nullptr;
  machine host{};
  lane_use use = lane_use::across;
  recipe how{};

  bool stages_load = false, stages_store = false;
  bool buffer_has_columns = false;
  /// The line of the output is the buffer, until the result replaces it.
  bool buffer_is_output = false;
  /// Lines go through the workspace, one at a time.
  bool long_lines = false;
  /// Each is a long_line, which stages its own tiles. A real one is not taken as pairs, so task.n
  /// is its length.
  bool tiled = false;
  /// What each block fetches of the next one's load, if anything, and over how many sweeps.
  region next_block{};
  double sweeps = 0;
  /// Instead, the first block fetches all of the next piece, while this pass and its followers
  /// work.
  bool fetches_piece = false;
  /// It fetches as much of the next one's store, unless it streams.
  bool fetches_store = false;
  /// Stores bypass the caches, if the call's array is aligned.
  bool streams = false;
  /// Threads share either the blocks or each line.
  int block_threads = 1, line_threads = 1;

  [[nodiscard]] bool has_buffer() const { return stages_load || stages_store || step.filter; }
  /// Whether the transform takes real values (`load`), or gives them; and how many values.
  [[nodiscard]] bool is_real(bool load) const {
    return task.real && (step.filter || load == (task.direction == direction::forward));
  }
  [[nodiscard]] std::int64_t length(bool load) const {
    return is_real(load) ? step.extents[axis] : bins();
  }
  [[nodiscard]] std::int64_t bins() const {
    return task.real ? step.extents[axis] / 2 + 1 : task.n;
  }
};

template <class T>
target<T> target_of(const pass_plan& plan) {
  return {plan.instructions->table<T>(), plan.instructions->twice, plan.host, plan.line_threads};
}

/// The shape of a side's lines, where it is not staged. A real line is taken as pairs.
template <class T>
lines<T> direct_lines(const pass_plan& plan, bool load) {
  const planner::shape& strides = (load ? plan.step.load : plan.step.store).strides;
  const std::int64_t stride = strides[plan.axis], distance = strides[plan.across];
  if (plan.is_real(load)) return {nullptr, 2 * stride, distance, stride};
  return {nullptr, 2 * stride, 2 * distance, 1};
}

/// Whether the pass's lines are so long that they go through the workspace, one at a time.
bool has_long_lines(const planner::pass& step, scalar_type precision, const cache_sizes& caches);

pass_plan plan_pass(planner::pass given, const reuse& data, scalar_type precision,
                    const host_limits& limits);

std::string to_string(const pass_plan& plan);

}  // namespace tilefft::cpu
