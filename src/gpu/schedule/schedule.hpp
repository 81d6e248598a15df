#pragma once

// A program and a recipe, worked out: the passes of each launch, and the layout of the workspace.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "gpu/schedule/recipe.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// The passes of one launch, and the pieces in which it takes them.
struct frame {
  frame(const planner::program& whole, std::size_t first, std::size_t count,
        std::int64_t piece_kib);

  /// With their inner batch dimensions merged.
  std::vector<planner::pass> passes;
  /// The extent of a piece, or 0 in a dimension that pieces do not divide. Empty for one pass.
  shape piece;
  /// The most that a pass hands to the next within one piece.
  std::int64_t piece_bytes = 0;

  [[nodiscard]] bool is_fused() const { return passes.size() > 1; }
  [[nodiscard]] bool divides(int dimension) const { return is_fused() && piece[dimension] > 0; }
  /// The extents of a pass within one piece.
  [[nodiscard]] shape box(std::size_t pass) const;
  /// The groups that a pass needs for one piece.
  [[nodiscard]] std::int64_t groups(std::size_t pass, const tile_plan& plan) const;
  [[nodiscard]] std::int64_t pieces() const;
};

struct launch : frame {
  launch_plan plan;
  /// The passes take turns, this many for each piece, so that a compute unit holds groups of all.
  std::int64_t turns = 1;
  /// Each pass runs this many turns behind the one before it.
  std::int64_t lag = 0;
  /// Scratch that only this launch uses holds this many pieces, in turn. 0 if there is none.
  std::int64_t slots = 0;

  /// The groups of one pass in one turn. The last turns of a piece may leave some with no tile.
  [[nodiscard]] std::int64_t share(std::size_t pass) const;
  [[nodiscard]] std::int64_t groups_per_turn() const;
  /// The workspace starts with the counter of tickets, which has a cache line to itself. The
  /// counters from this one on count the finished groups of each piece and pass.
  static constexpr std::int64_t first_piece_counter = 32;
  [[nodiscard]] std::int64_t counter_bytes() const;
};

struct scratch_place {
  std::int64_t first_byte = 0;
  std::int64_t slot_elements = 0;  ///< 0 unless it holds pieces in turn.
};

struct schedule {
  scalar_type precision = scalar_type::float32;
  bool in_place = false;
  int rank = 0;
  int user_dimensions = 0;  ///< Those of the descriptor, which callbacks see.
  std::vector<planner::chirp_table> chirps;
  std::vector<launch> launches{};
  std::vector<scratch_place> scratch{};

  /// The launches repeat for each round of the batch, so that scratch stays small. A pass has the
  /// extents of one round. `batch` has those of the whole call, and 1 for other dimensions.
  shape batch{}, round{};
  /// The one batch dimension whose extent is an argument of the kernels, or -1.
  int open_dimension = -1;

  std::size_t workspace_bytes = 0;
};

/// The program with a recipe's cuts made, or nothing if they do not suit it.
std::optional<planner::program> after_cuts(const planner::program& whole,
                                           std::span<const planner::cut> cuts);

/// Nothing if the recipe does not suit the program or the device. The workspace is the least that
/// the recipe allows where program.max_workspace_bytes is below that.
std::optional<schedule> make_schedule(const planner::program& whole, const recipe& how,
                                      const device_limits& limits);

constexpr std::int64_t point_bytes(scalar_type precision) {
  return 2 * static_cast<std::int64_t>(size_of(precision));
}

/// The local memory that a point of this tile takes.
constexpr std::int64_t slot_bytes(const tile_plan& plan, scalar_type precision) {
  return point_bytes(precision) / (plan.held ? 2 : 1);
}

/// The first-level cache of a compute unit, once so many groups have their local memory.
std::int64_t first_level_bytes(const device_limits& limits, int resident, std::int64_t local_bytes);

/// The local memory that each of so many resident groups can have.
std::int64_t local_room(const device_limits& limits, int resident);

}  // namespace tilefft::gpu
