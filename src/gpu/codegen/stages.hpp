#pragma once

// The functions that emit a tile's stages. The caller puts a barrier between two stages.

#include <cstddef>

#include "gpu/codegen/tile_context.hpp"

namespace tilefft::gpu {

/// Stage `index`, which is a forward, multiply or inverse stage.
void write_butterflies(const tile_context& context, std::size_t index);

void write_copy_in(const tile_context& context);
void write_copy_out(const tile_context& context);

/// The stages that convert between the packed points of a real signal and its half spectrum.
void write_pack(const tile_context& context);
void write_unpack(const tile_context& context);
void write_multiply_bins(const tile_context& context, std::size_t index);

}  // namespace tilefft::gpu
