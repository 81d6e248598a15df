#pragma once

// The level of the search that uses the cost model: a launch's tiles, threads and occupancy.

#include <cstddef>
#include <memory>
#include <vector>

#include "gpu/search/cost.hpp"
#include "gpu/search/tile_choices.hpp"

namespace tilefft::gpu {

struct launch_choice {
  double microseconds;
  launch_recipe recipe;
};

/// Gives the best recipes for each launch, and remembers them for later searches too.
class launch_choices {
 public:
  /// Keeps the `count` best recipes of each launch.
  launch_choices(scalar_type precision, const device_limits& limits, const cost_weights& weights,
                 axis_choices& axes, std::size_t count);

  /// The recipes for one launch of `count` passes from `first` on, the fastest first. Empty if the
  /// passes fit no tile, or are not worth fusing.
  const std::vector<launch_choice>& of(const planner::program& program, std::size_t first,
                                       std::size_t count);

 private:
  /// Adds the best launch of one pass with this tile, if it has any.
  void add_launch(tile_choice tile, std::vector<launch_choice>& choices) const;
  [[nodiscard]] std::vector<launch_choice> for_one_pass(const pass_sequence& passes) const;
  [[nodiscard]] std::vector<launch_choice> for_fused_passes(const pass_sequence& passes) const;
  /// Weighs the likeliest choices again, with their padding and bank conflicts, and keeps the best.
  void keep_best(const pass_sequence& passes, std::vector<launch_choice>& choices) const;
  /// The highest occupancy worth weighing for this tile, in groups for each SM. 0 if none fits.
  [[nodiscard]] int most_resident(const tile_work& work, int threads) const;

  scalar_type precision_;
  const device_limits& limits_;
  const cost_weights& weights_;
  axis_choices& axes_;
  std::size_t count_;
  shape context_;  ///< The part of a launch's key that the members above make.
  std::vector<std::shared_ptr<const std::vector<launch_choice>>> given_;  ///< Keeps them alive.
  const std::vector<launch_choice> none_;
};

/// What a launch decides for pass `index`. It searches for the tile's layout, which is slow.
pass_config config_of(const pass_sequence& passes, std::size_t index, const launch_recipe& recipe,
                      scalar_type precision, const device_limits& limits);

}  // namespace tilefft::gpu
