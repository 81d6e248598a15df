#pragma once

#include <vector>

#include "cpu/batch_fft.hpp"
#include "cpu/node.hpp"
#include "cpu/tiling.hpp"
#include "plan/pass.hpp"

namespace tilefft::cpu {

/// How to run a pass with one transformed axis, as plain data.
///
/// The pass's lines are cut into blocks of neighbours. A side whose lines the transform cannot
/// reach itself is staged: its block goes through a buffer.
struct pass_plan {
  /// With its batch dimensions merged, and an odd real transform made a complex one with maps.
  planner::pass step;
  int axis = 0;
  int across = 0;          ///< The dimension of a block's lines.
  std::vector<int> outer;  ///< The other dimensions with more than one position, fastest first.
  tiling blocks{};
  std::int64_t block_count = 1;  ///< Over all dimensions.

  line_task task{};
  /// The backward transform of an odd real line, which must ignore the imaginary part of bin 0.
  bool real_zero_bin = false;
  const isa* instructions = nullptr;
  machine host{};
  lane_use use = lane_use::across;
  recipe how{};

  bool stages_load = false, stages_store = false;
  bool buffer_has_columns = false;
  bool long_lines = false;
  /// Threads share either the blocks or each line.
  int block_threads = 1, line_threads = 1;
};

/// Whether the pass's lines are so long that they go through the workspace, one at a time.
bool has_long_lines(const planner::pass& step, scalar_type precision, const host_limits& limits);

pass_plan plan_pass(planner::pass step, scalar_type precision, const host_limits& limits);

std::string to_string(const pass_plan& plan);

}  // namespace tilefft::cpu
