#pragma once

// The files that define FFTW's functions are compiled once for each precision.

#pragma GCC visibility push(default)
#include <fftw3.h>
#pragma GCC visibility pop

#include <atomic>

#include "transform.hpp"

#ifdef TILEFFT_FFTW_FLOAT
#define X FFTW_MANGLE_FLOAT
#else
#define X FFTW_MANGLE_DOUBLE
#endif

struct X(plan_s) : tilefft::fftw::transform {
  using transform::transform;
  /// fftw_copy_plan adds one, and fftw_destroy_plan takes one away.
  std::atomic<std::size_t> owners = 1;
};

/// New in FFTW 3.3.11, so the header may lack it.
extern "C" [[gnu::visibility("default")]] X(plan) X(copy_plan)(X(plan) p);

namespace tilefft::fftw {

using R = std::remove_extent_t<X(complex)>;
using C = X(complex);

/// Of a transform, and of its batch.
constexpr int max_rank = 64;

/// For the plans that are made next.
int planner_threads();

}  // namespace tilefft::fftw
