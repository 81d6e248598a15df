#pragma once

// Finds the recipe for a length that cost.hpp estimates to be the cheapest. Nothing is timed.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <unordered_map>
#include <vector>

#include "cpu/search/cost.hpp"
#include "cpu/search/recipe.hpp"

namespace tilefft::cpu {

/// For a strip of lines that go from rows to rows, or from columns to columns. Its cycles are
/// infinite unless one butterfly takes the length.
recipe one_strip(std::int64_t n, access pattern);

/// A search for one machine. It remembers what it has found of each length, which saves time and
/// changes no choice.
class recipe_search {
 public:
  explicit recipe_search(const machine& host) : host_(host) {}
  recipe_search(const recipe_search&) = delete;
  recipe_search& operator=(const recipe_search&) = delete;

  /// For lines side by side, one in each lane.
  recipe across_lanes(std::int64_t n, access in, access out);
  /// For one contiguous line. `far` says that it comes from main memory.
  recipe along_line(std::int64_t n, bool far);
  /// For one contiguous line, as a four-step transform on packs or on strips. Its cycles are
  /// infinite if n has no two factors large enough.
  recipe as_matrix(std::int64_t n);
  /// A four-step transform for a long line of n reals: see long_four_step. It has no parts if n has
  /// no two factors large enough.
  recipe real_matrix(std::int64_t n);

  [[nodiscard]] const machine& host() const { return host_; }
  [[nodiscard]] std::size_t known_lengths() const { return lengths_.size(); }

 private:
  static constexpr double never = std::numeric_limits<double>::infinity();

  struct length;
  /// A radix that divides a length, and the quotient.
  struct factor {
    int radix = 0;
    const length* rest = nullptr;
  };
  /// The cheapest twiddled stages for a length.
  struct later_stages {
    factor one{};       ///< The others are the later stages of the quotient.
    double cycles = 0;  ///< Of all, for each pack.
    int count = 0;
  };
  /// The radices at the ends of the cheapest stages, or 1 where there is no such stage.
  struct end_stages {
    double cycles = never;
    std::uint8_t first = 0, last = 0;  ///< 0 until they are chosen.
  };
  struct convolution {
    double cycles = never;
    std::int64_t inner = 0;  ///< n - 1 for Rader's algorithm, and more for Bluestein's.
  };
  struct matrix {
    double cycles = never;
    std::int64_t rows = 0;  ///< 0 if there is no such matrix.
  };
  /// What is known of one length.
  struct length {
    std::int64_t n = 1;
    bool is_smooth = true;
    /// If it is smooth: its radices in rising order, and its stages.
    std::vector<factor> factors{};
    later_stages later{};
    /// For the accesses that the parts of a recipe have: none or columns, on either side.
    std::array<end_stages, 4> ends{};
    /// If it is not smooth.
    std::optional<convolution> across{};
    std::optional<matrix> on_packs{}, on_strips{};
  };

  length& length_of(std::int64_t n);
  std::vector<std::int64_t> padded_lengths(std::int64_t least);

  [[nodiscard]] end_stages choose_ends(const length& line, access in, access out) const;
  end_stages ends_of(length& line, access in, access out);
  convolution convolution_across_lanes(length& line);
  /// across_lanes(n, in, out).cycles, without the recipe.
  double lane_cycles(std::int64_t n, access in, access out);

  [[nodiscard]] double transpose_cycles(std::int64_t rows, std::int64_t columns) const;
  [[nodiscard]] matrix choose_strips(std::int64_t n) const;
  /// `per_lane` is 2 for a real matrix, whose halves each have half as many complex columns.
  matrix choose_four_step(std::int64_t n, std::int64_t per_lane);
  recipe four_step(std::int64_t n, const matrix& shape, std::int64_t per_lane = 1);
  /// The length, with both of its matrices chosen.
  const length& with_matrices(std::int64_t n);

  machine host_;
  std::unordered_map<std::int64_t, length> lengths_;
  /// All the candidates for padded_lengths, up to a power of two, in rising order.
  std::vector<std::int64_t> paddings_;
};

}  // namespace tilefft::cpu
