#pragma once

// Finds the recipe for a length that cost.hpp estimates to be the cheapest. Nothing is timed.

#include <cstdint>
#include <limits>
#include <map>
#include <tuple>
#include <unordered_map>

#include "cpu/search/cost.hpp"
#include "cpu/search/recipe.hpp"

namespace tilefft::cpu {

/// For a strip of lines that go from rows to rows, or from columns to columns. Its cycles are
/// infinite unless one butterfly takes the length.
recipe one_strip(std::int64_t n, access pattern);

/// A search for one machine. It remembers the costs of the shorter lengths that it has met.
class recipe_search {
 public:
  explicit recipe_search(const machine& host) : host_(host) {}

  /// For lines side by side, one in each lane.
  recipe across_lanes(std::int64_t n, access in, access out);
  /// For one contiguous line. `far` says that it comes from main memory.
  recipe along_line(std::int64_t n, bool far);
  /// A four-step transform for a long line of n reals: see long_four_step. It has no parts if n has
  /// no two factors large enough.
  recipe real_matrix(std::int64_t n);

 private:
  /// The cheapest twiddled stages for a length.
  struct choice {
    int radix = 0;  ///< Of one of them. The others are the choice for n / radix.
    double cycles = std::numeric_limits<double>::infinity();  ///< Of all, for each pack.
    int count = 0;
  };

  choice later_stages(std::int64_t n);
  recipe stages(std::int64_t n, access in, access out);
  recipe convolution_across_lanes(std::int64_t n);
  [[nodiscard]] recipe strips(std::int64_t n) const;
  /// `per_lane` is 2 for a real matrix, whose halves each have half as many complex columns.
  recipe four_step(std::int64_t n, std::int64_t per_lane = 1);
  /// The cheaper of four_step and strips.
  recipe as_matrix(std::int64_t n);
  /// across_lanes(n, in, out).cycles, remembered.
  double lane_cycles(std::int64_t n, access in, access out);
  [[nodiscard]] double transpose_cycles(std::int64_t rows, std::int64_t columns) const;

  machine host_;
  std::unordered_map<std::int64_t, choice> later_stages_;
  std::map<std::tuple<std::int64_t, access, access>, double> lane_cycles_;
};

}  // namespace tilefft::cpu
