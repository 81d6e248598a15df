#pragma once

#include <string>

#include <tilefft/kernel/launch.hpp>

namespace tilefft::kernel {

/// Traces a kernel without building it, which is far quicker, and gives a key that differs for
/// kernels that differ. Throws invalid_configuration for what would mean one thing on the CPU and
/// another on a GPU, and if the first or the last item is sure to miss an array of known size.
/// `group_size` is 0 for independent items.
std::string survey(const detail::user_kernel& user, std::int64_t count, int group_size);

}  // namespace tilefft::kernel
