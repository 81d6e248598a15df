#pragma once

// The text of plan::explain for a GPU.

#include <string>

#include "gpu/schedule/schedule.hpp"

namespace tilefft::gpu {

/// For each launch and pass: its threads, tile, radices and memory traffic, as lines of text.
std::string explain(const schedule& schedule, const device_limits& limits);

}  // namespace tilefft::gpu
