#pragma once

// How the groups that are resident on one SM divide its shared memory, L1 cache and registers.

#include <cstdint>

#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// The shared memory that each of `resident` groups can have.
std::int64_t shared_bytes_available(const device_limits& limits, int resident);

/// The L1 cache that is left to an SM when `resident` groups have `shared_bytes` each.
std::int64_t l1_bytes_left(const device_limits& limits, int resident, std::int64_t shared_bytes);

/// The registers that each thread can have, with `resident` groups of `threads` on an SM.
int registers_available(const device_limits& limits, int threads, int resident);

}  // namespace tilefft::gpu
