#pragma once

// Chooses how to compute a length, from estimates of the cycles that each kernel takes.

#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "cpu/search/machine.hpp"

namespace tilefft::cpu {

enum class method : std::uint8_t {
  steps,      ///< Across lanes only: rounds of butterflies.
  one_strip,  ///< Across lanes only: one butterfly, from memory to memory.
  strips,     ///< Along a line only: one butterfly down the columns of a matrix, then another.
  four_step,  ///< Along a line only: parts[0] down the columns of a matrix, then parts[1].
  rader,      ///< A convolution of length n - 1, by parts[0].
  bluestein,  ///< A convolution of length 2n - 1 or more, by parts[0].
};

/// A way to compute one length, as plain data.
struct recipe {
  cpu::method method = method::steps;
  std::int64_t n = 1;
  std::vector<int> radices{};
  std::vector<recipe> parts{};
  /// For one group of lanes, one strip or one line.
  double cycles = std::numeric_limits<double>::infinity();
};

std::string to_string(const recipe& how);

/// About how many times the kernels sweep through the length of the data.
double sweeps(const recipe& how);

/// The packs that one group needs, across lanes.
std::int64_t group_packs(const recipe& how);

/// Whether one kernel is all of a four-step transform's first half, and its turn.
bool is_fused(const recipe& how, const machine& host);

/// How values reach a tile or leave it.
enum class access : std::uint8_t { none, columns, rows, scattered };

/// For a strip of lines that go from rows to rows, or from columns to columns. Its cycles are
/// infinite unless one butterfly takes the length.
recipe one_strip(std::int64_t n, access way);

class cookbook {
 public:
  explicit cookbook(const machine& host) : host_(host) {}

  /// For lines side by side, one in each lane.
  recipe across_lanes(std::int64_t n, access in, access out);
  /// For one contiguous line, whose own columns fill the lanes. It may come from `far`, beyond the
  /// caches.
  recipe along_line(std::int64_t n, bool far);
  /// A four-step transform for a long line of n reals: see long_line. It has no parts if n has no
  /// two factors large enough.
  recipe real_matrix(std::int64_t n);

 private:
  /// The cheapest steps for a length: the radix of one, and the cycles of all for each pack.
  struct choice {
    int radix = 0;
    double cycles = std::numeric_limits<double>::infinity();
    int count = 0;
  };

  choice later_steps(std::int64_t n);
  recipe steps(std::int64_t n, access in, access out);
  recipe convolution_across_lanes(std::int64_t n);
  [[nodiscard]] recipe strips(std::int64_t n) const;
  /// Each half works on one column in `share`, or on two at once.
  recipe four_step(std::int64_t n, std::int64_t share = 1);
  recipe as_matrix(std::int64_t n);
  double lane_cycles(std::int64_t n, access in, access out);
  [[nodiscard]] double turn_cycles(std::int64_t rows, std::int64_t columns) const;
  [[nodiscard]] double long_cycles(std::int64_t rows, std::int64_t columns,
                                   std::int64_t share) const;
  [[nodiscard]] double miss_cycles(std::int64_t packs) const;

  machine host_;
  std::unordered_map<std::int64_t, choice> later_steps_;
  std::map<std::tuple<std::int64_t, access, access>, double> halves_;
};

}  // namespace tilefft::cpu
