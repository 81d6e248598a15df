#pragma once

// The butterflies of math/butterfly.hpp, run on values that record IR.

#include <span>

#include "ir/builder.hpp"
#include "math/complex.hpp"

namespace tilefft::gpu {

using complex_value = math::complex<ir::value>;

/// Records the forward transform of 1 to largest_radix values, in place.
void butterfly(std::span<complex_value> legs);

}  // namespace tilefft::gpu
