#pragma once

#include "runtime/runtime.hpp"

namespace tilefft::runtime {

/// Whether an array may be aligned to no more than its scalars, whatever its handle suggests. That
/// of a SYCL buffer is made up, and a CPU may work on the user's host memory behind it.
bool hides_alignment(const device& target, const void* handle);

}  // namespace tilefft::runtime
