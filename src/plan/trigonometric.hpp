#pragma once

#include <tilefft/descriptor.hpp>

#include "plan/pass.hpp"

namespace tilefft::planner {

/// Turns a pass along one axis into SciPy's DCT or DST of that length: it sets the length and kind
/// of the Fourier transform, and appends the maps around it.
void make_trigonometric(pass& step, trigonometric_kind kind, bool orthonormal);

}  // namespace tilefft::planner
