#pragma once

#include <tilefft/kernel/launch.hpp>

#include "ir/kernel.hpp"
#include "support/device_limits.hpp"

namespace tilefft::kernel {

/// A user's kernel as IR, for groups of so many threads. Its first argument is the count of items
/// or of groups. The user's follow: none for shared memory, and two for a complex number or for a
/// slice that starts within its array.
ir::kernel write(const detail::user_kernel& user, bool has_groups, int threads,
                 const device_limits& device);

}  // namespace tilefft::kernel
