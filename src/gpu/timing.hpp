#pragma once

// Timing of an executable on its device, for tuning and for fitting the cost model.

#include <cstddef>
#include <memory>

#include "runtime/executable.hpp"

namespace tilefft::gpu {

/// Device memory full of small random numbers, to time with: zeros can run faster than real data.
std::shared_ptr<runtime::memory> noise(runtime::queue& target, std::size_t bytes);

/// The microseconds of one call among many: the least of a few trials.
double time_calls(const runtime::executable& code, runtime::queue& target, runtime::call arrays);

}  // namespace tilefft::gpu
