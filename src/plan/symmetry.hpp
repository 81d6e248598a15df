#pragma once

#include "plan/pass.hpp"

namespace tilefft::planner {

/// Where a complex transform has real input, computes only half of its spectrum, and copies the
/// rest by X[-k] = conj(X[k]). That halves the arithmetic and adds a pass, so it suits a device
/// that is bound by arithmetic. Any other program comes back as it was.
program with_mirrored_spectrum(program program);

}  // namespace tilefft::planner
