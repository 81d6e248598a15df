#pragma once

#include <string>

#include <tilefft/kernel/launch.hpp>

namespace tilefft::kernel {

/// Traces a kernel without building it, which is far quicker, and gives a key that differs for
/// kernels that differ. Throws invalid_configuration for what would mean one thing on the CPU and
/// another on a GPU.
std::string survey(const detail::user_kernel& user, bool has_groups);

}  // namespace tilefft::kernel
