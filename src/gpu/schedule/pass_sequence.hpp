#pragma once

// The passes of one launch, and the pieces in which a fused launch takes their data.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpu/schedule/recipe.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// Whether a call can take this dimension of the batch in chunks, one after another.
bool can_chunk(const planner::program& program, int d);

/// Whether a pass reads a table of Bluestein's convolution that L2 would not keep from one line of
/// the batch to the next.
bool reads_long_table(const planner::pass& pass, scalar_type precision,
                      const device_limits& limits);

/// A piece is a block of the data that all the passes can finish without the rest: some transforms
/// of the batch, or some planes of a volume. A launch of one pass is a single piece.
struct pass_sequence {
  /// Takes `count` passes from `first` on, in pieces as near to `piece_kib` as they allow.
  pass_sequence(const planner::program& program, std::size_t first, std::size_t count,
                std::int64_t piece_kib);

  /// With their inner batch dimensions merged.
  std::vector<planner::pass> passes;
  /// The extents of a piece, with 0 for a dimension that pieces do not divide. Empty for one pass.
  shape piece;
  /// The most bytes that a pass hands to the next within one piece.
  std::int64_t piece_bytes = 0;

  [[nodiscard]] bool is_fused() const { return passes.size() > 1; }
  [[nodiscard]] bool divides(int dimension) const { return is_fused() && piece[dimension] > 0; }
  [[nodiscard]] shape extents_in_piece(std::size_t pass) const;
  /// The groups of a pass in one piece. A tile takes one, or a cluster.
  [[nodiscard]] std::int64_t groups(std::size_t pass, const tile_recipe& recipe) const;
  [[nodiscard]] std::int64_t pieces() const;
};

}  // namespace tilefft::gpu
