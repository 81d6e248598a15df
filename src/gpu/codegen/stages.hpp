#pragma once

// The writers of a tile's stages. Between two stages the caller puts a barrier.

#include <cstddef>

#include "gpu/codegen/tile_context.hpp"

namespace tilefft::gpu {

/// Stage `index`, which is a forward, turn or back one.
void write_butterflies(const tile_context& tile, std::size_t index);

void write_copy_in(const tile_context& tile);
void write_copy_out(const tile_context& tile);

/// Fetches the tile's input into the cache.
void write_prefetch(const tile_context& tile);

}  // namespace tilefft::gpu
