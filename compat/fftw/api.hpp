#pragma once

// The files that define FFTW's functions are compiled once for each precision.

#pragma GCC visibility push(default)
#include <fftw3.h>
#pragma GCC visibility pop

#include "transform.hpp"

#ifdef TILEFFT_FFTW_FLOAT
#define X FFTW_MANGLE_FLOAT
#else
#define X FFTW_MANGLE_DOUBLE
#endif

struct X(plan_s) : tilefft::fftw::transform {
  using transform::transform;
};

namespace tilefft::fftw {

using R = std::remove_extent_t<X(complex)>;
using C = X(complex);

/// For the plans that are made next.
int planner_threads();

}  // namespace tilefft::fftw
