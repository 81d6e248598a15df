#pragma once

#include <cstdint>
#include <string_view>

namespace tilefft::os {

/// The machine's physical memory. Not positive if the system does not tell.
std::int64_t installed_memory_bytes();

/// Throws out_of_memory, which names `purpose`, if `bytes` is more than the machine's memory or
/// than the cgroup's limit. Linux may grant such allocations, and kill the process once it fills
/// them.
void check_fits_in_memory(std::int64_t bytes, std::string_view purpose);

}  // namespace tilefft::os
