#pragma once

#include <functional>

#include "problem.hpp"

namespace tilefft::fftw {

using step = std::function<void(const arrays& in, const arrays& out)>;

/// How the memory of a call's output lies to that of its input.
enum class aliasing { apart, same_start, other };

/// For a problem that tilefft has: any but those with a half-complex or Hartley axis.
step transform_step(const problem& whole, aliasing memory);

/// For one axis of kind r2hc, hc2r or dht, whatever the aliasing.
step half_complex_step(const problem& whole);

}  // namespace tilefft::fftw
