#pragma once

// Tells L2 about a tile's input. Neither hint changes a result.

#include "gpu/codegen/tile_context.hpp"

namespace tilefft::gpu {

/// The input will soon be loaded.
void write_prefetch(const tile_context& context);

/// The input has been loaded, and no other tile needs it. So it need never reach DRAM.
void write_discard(const tile_context& context);

}  // namespace tilefft::gpu
