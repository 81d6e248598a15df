#pragma once

// A sweep lists cases in families. How many of a family run depends on TILEFFT_TEST_DEPTH, and
// which ones on TILEFFT_TEST_SEED.

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include <tilefft/tilefft.hpp>

#include "support/check.hpp"
#include "support/depth.hpp"
#include "support/test_queue.hpp"

namespace tilefft::test {

inline constexpr scalar_type float32 = scalar_type::float32, float64 = scalar_type::float64;
inline constexpr direction forward = direction::forward, backward = direction::backward;

using sizes = std::vector<std::size_t>;

/// How many cases of a family run at each depth below `full`, where all of them do.
struct quota {
  std::size_t smoke, light, gpu;
};

/// Each test runs once for each of GTEST_TOTAL_SHARDS slices, so that shards get equal work.
class sweep : public testing::TestWithParam<int> {
 public:
  static int slices();

 protected:
  void add(const any_descriptor& fields, direction direction, const call_details& call = {});
  void add(const any_convolution_descriptor& fields);
  /// Checks a sample of the cases added since the last run.
  void run(quota counts);

  /// `count`, or ten times that in a long run.
  static int trials(int count) { return test_depth() == depth::long_ ? 10 * count : count; }

  // The standard's distributions differ between libraries, and a seed must mean the same anywhere.

  std::size_t between(std::size_t low, std::size_t high) {
    return low + random_() % (high - low + 1);
  }
  bool one_in(std::size_t odds) { return between(1, odds) == 1; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[between(0, choices.size() - 1)];
  }
  scalar_type any_precision() { return one_in(2) ? float32 : float64; }
  direction any_direction() { return one_in(2) ? forward : backward; }

  /// From 1 to `most`, evenly on a logarithmic scale, and mostly with small factors.
  std::size_t any_length(std::size_t most);
  /// Lengths whose product is at most `points`.
  sizes any_lengths(std::size_t rank, std::size_t points);

  /// Where the dimensions of an array lie in memory.
  struct arrangement {
    std::vector<std::int64_t> strides;
    std::int64_t offset = 0;
  };
  /// The dimensions in any order, with gaps, some reversed, and none overlapping. The dimension
  /// `packed`, if there is one, has a stride of 1.
  arrangement any_arrangement(const sizes& extents, std::size_t packed = SIZE_MAX);

  /// A packed transform. A trigonometric one gets a kind for each axis.
  any_descriptor any_transform(domain kind, const sizes& lengths);
  /// Draws the placement, storage, scales, batches and layouts, to suit the lengths and extents.
  void vary_layout(any_descriptor& fields);

 private:
  struct listed_case {
    std::size_t elements;
    scalar_type precision;
    std::function<verdict()> check;
  };

  std::mt19937_64 random_{std::stoull(environment("TILEFFT_TEST_SEED", "1"))};
  std::vector<listed_case> cases_;
  std::size_t cases_seen_ = 0;
};

}  // namespace tilefft::test
