#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "gpu/search/cost.hpp"
#include "gpu/search/tile_choices.hpp"

namespace tilefft::gpu {

struct launch_choice {
  double microseconds;
  launch_plan plan;
};

/// Finds the best threads and tiles for a launch. It remembers what it has worked out.
class launch_choices {
 public:
  launch_choices(scalar_type precision, const device_limits& limits, const cost_weights& weights,
                 axis_choices& axes, std::size_t count);

  /// The best few ways to run `count` passes in one launch, the best first; empty if none is good.
  const std::vector<launch_choice>& of(const planner::program& whole, std::size_t first,
                                       std::size_t count);

 private:
  [[nodiscard]] std::vector<launch_choice> for_one_pass(const frame& passes) const;
  [[nodiscard]] std::vector<launch_choice> for_fused_passes(const frame& passes) const;
  /// Weighs the likeliest choices again with their layouts in local memory, and keeps the best.
  void keep_best(const frame& passes, std::vector<launch_choice>& choices) const;
  /// The most groups with this tile that a compute unit holds.
  [[nodiscard]] int most_resident(const tile_work& work, int threads) const;

  scalar_type precision_;
  const device_limits& limits_;
  const cost_weights& weights_;
  axis_choices& axes_;
  std::size_t count_;
  std::map<shape, std::vector<launch_choice>> known_;
};

/// How pass `index` runs in a launch, with the layout that its tile then gets.
pass_setting setting_of(const frame& passes, std::size_t index, const launch_plan& plan,
                        scalar_type precision, const device_limits& limits);

}  // namespace tilefft::gpu
