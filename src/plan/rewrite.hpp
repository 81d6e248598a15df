#pragma once

// Rewrites that fit a program's passes to tiles of a limited size. Each keeps the result.

#include <cstddef>

#include "plan/pass.hpp"

namespace tilefft::planner {

/// The largest prime factor that the length of a pass with a filter may have.
inline constexpr int largest_filtered_prime = 31;

/// What becomes of one or more neighbouring passes.
struct cut {
  /// Above 1, so many passes become one with several axes, and the other fields are unused.
  int passes = 1;
  /// Above 0, the pass becomes Bluestein's convolution of this length.
  std::int64_t padded = 0;
  /// With two or more, the length (or the padded one) is cut into a pass for each factor.
  shape factors{};

  friend bool operator==(const cut&, const cut&) = default;
};

/// Gives the product a pass of its own wherever the length has too large a prime factor.
program separate_filters(program program);

/// Whether `count` passes, from `first` on, can become one.
bool can_merge(const program& program, std::size_t first, std::size_t count);

/// Applies a cut to the passes from `first` on, and returns how many they have become. A real pass
/// among them has an even length above 2: others become complex. With `variable_length`, the maps
/// of Bluestein's convolution allow any length that its padded length does.
std::size_t apply(const cut& cut, program& program, std::size_t first, bool variable_length);

}  // namespace tilefft::planner
