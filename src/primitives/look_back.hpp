#pragma once

// Decoupled look-back: how a tile gets the sum of all earlier tiles within a single launch.
//
// Level 0 of a tree holds the total of each tile, and level l + 1 that of each 32 entries of level
// l. In base 32, the digits of a tile's number say how many entries of each level lie before it. So
// one warp's lanes read at most one entry each from each level, no chain of waits is longer than
// the tree is deep, and the order of the additions never depends on which group came first.

#include "primitives/job.hpp"

namespace tilefft::detail::primitives {

class look_back {
 public:
  /// Lays out the tree, zeroes it, and gives it to the kernel.
  look_back(job& plan, launch& kernel, const layout& type, std::int64_t tiles);

  /// The number of the group's tile.
  value take_tile(group& threads) const { return threads.take_ticket(*state_); }
  /// Publishes the tile's total, and gives the sum of the earlier tiles to all threads.
  partial_sum exchange(group& threads, value which, const item& total, const combiner& op) const;

 private:
  layout type_;
  int words_, levels_;
  parameter<value> tiles_;
  /// The counter of tickets, then the levels.
  parameter<item_array> state_;
};

}  // namespace tilefft::detail::primitives
