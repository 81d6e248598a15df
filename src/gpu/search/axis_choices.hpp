#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "gpu/schedule/recipe.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// The likeliest ways to transform an axis within one tile. It remembers what it has worked out.
class axis_choices {
 public:
  /// A greater `breadth` gives more choices.
  axis_choices(scalar_type precision, const device_limits& limits, int breadth);

  /// From the one with the least work. Empty if the length fits no tile.
  const std::vector<axis_plan>& of(std::int64_t length);
  /// Whether the first of those fits local memory, so that any pass can use it.
  bool fits(std::int64_t length);

  /// The largest tile in local memory, and the largest of all, which registers may hold.
  [[nodiscard]] std::int64_t most_points() const { return most_points_; }
  [[nodiscard]] std::int64_t most_held_points() const { return most_held_points_; }
  [[nodiscard]] int breadth() const { return breadth_; }

 private:
  [[nodiscard]] std::vector<axis_plan> with_radices(method how, std::int64_t points) const;

  int largest_radix_;
  std::int64_t most_points_, most_held_points_;
  int breadth_;
  std::map<std::int64_t, std::vector<axis_plan>> known_;
};

/// A rough count of the instructions for one line, to tell good plans from bad.
double rough_work(const axis_plan& plan);

/// The likeliest padded lengths for Bluestein's algorithm, with the least work first.
shape padded_lengths(std::int64_t length, std::int64_t most, int count);

}  // namespace tilefft::gpu
