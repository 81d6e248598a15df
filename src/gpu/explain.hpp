#pragma once

#include <string>

#include "gpu/schedule/schedule.hpp"

namespace tilefft::gpu {

/// For each launch and pass: its threads, tile, radices and memory traffic, as lines of text.
std::string explain(const schedule& plan);

}  // namespace tilefft::gpu
