#pragma once

// The layout of the workspace, and the chunks of the batch that keep it small.

#include <cstddef>
#include <vector>

#include "gpu/schedule/schedule.hpp"

namespace tilefft::gpu {

/// Chunks keep the workspace within this, unless one transform needs more.
inline constexpr std::size_t usual_workspace_bytes = std::size_t{64} << 20;

/// Completes a schedule that has its launches and its batch. It chooses the largest equal chunks
/// whose workspace is within `limit`, or else the smallest chunks, and places the scratch arrays.
///
/// Chunks divide the dynamic dimension. Under a `strict` limit they may divide the others as well.
schedule with_workspace(schedule schedule, const std::vector<planner::scratch_array>& scratch,
                        std::size_t limit, bool strict);

}  // namespace tilefft::gpu
