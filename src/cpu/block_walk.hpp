#pragma once

#include <algorithm>
#include <utility>

#include "cpu/io/staging.hpp"
#include "cpu/search/pass_plan.hpp"

namespace tilefft::cpu {

/// Steps through the blocks of a pass, within the piece that the loops around it have come to.
class block_walk {
 public:
  /// Where a block's first line is, in the elements of each side.
  struct block {
    std::int64_t load, store, filter;
    std::int64_t tile = 0, count = 0;  ///< Its number along `across`, and its lines.
  };

  block_walk(const pass_plan& plan, const origin* piece, std::int64_t index)
      : plan_(plan),
        piece_(piece),
        here_{plan.step.load.offset, plan.step.store.offset,
              plan.step.filter ? plan.step.filter->offset : 0} {
    for (; piece != nullptr; piece = piece->outer) {
      move(piece->dimension, piece->start, piece->reuses_scratch);
    }
    // Most walks start at the first block, and need no division.
    const auto take = [&index](std::int64_t extent) {
      return index == 0 ? 0 : std::exchange(index, index / extent) % extent;
    };
    here_.tile = take(plan.blocks.count());
    move(plan.across, plan.blocks.first(here_.tile));
    for (const int d : plan.outer) move(d, counters_[d] = take(plan.step.extents[d]));
    here_.count = plan.blocks.size(here_.tile);
  }

  [[nodiscard]] const block& here() const { return here_; }

  /// Of the block's first line.
  void find_position(position& first) const {
    std::fill_n(first.begin(), plan_.step.extents.size(), 0);
    first[plan_.across] = plan_.blocks.first(here_.tile);
    for (const int d : plan_.outer) first[d] = counters_[d];
    for (const origin* piece = piece_; piece != nullptr; piece = piece->outer) {
      first[piece->dimension] += piece->start;
    }
  }

  /// After the last block, it goes on to where the next piece most likely starts.
  void advance() {
    move(plan_.across, here_.count);
    if (++here_.tile == plan_.blocks.count()) {
      here_.tile = 0;
      int finished = plan_.across;
      for (const int d : plan_.outer) {
        move(finished, -plan_.step.extents[finished]);
        move(d, 1);
        if (++counters_[d] < plan_.step.extents[d]) break;
        counters_[finished = d] = 0;
      }
    }
    here_.count = plan_.blocks.size(here_.tile);
  }

 private:
  void move(int dimension, std::int64_t by, bool keep_scratch = false) {
    const auto distance = [&](const planner::side& way) {
      const bool kept = keep_scratch && way.role == planner::array_role::scratch;
      return kept ? 0 : by * way.strides[dimension];
    };
    here_.load += distance(plan_.step.load);
    here_.store += distance(plan_.step.store);
    if (plan_.step.filter) here_.filter += distance(*plan_.step.filter);
  }

  const pass_plan& plan_;
  const origin* piece_;
  block here_;
  position counters_;  ///< Set only for the outer dimensions.
};

}  // namespace tilefft::cpu
