// Compiled once for each of two instruction sets, with SUM as the function's name.

#include <tilefft/simd.hpp>

float SUM(float limit);

/// The sum of those of 0 to 7 that are below the limit.
float SUM(float limit) {
  const auto values = tilefft::iota<float, 8>();
  const tilefft::simd_mask<8> below = !(values >= limit);
  return tilefft::any_of(below) ? tilefft::reduce(tilefft::select(below, values, 0.0F)) : -1;
}
