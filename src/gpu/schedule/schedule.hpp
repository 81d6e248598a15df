#pragma once

// A schedule: all that follows from a program and a recipe. It has the passes of each launch, the
// chunks of the batch, and the layout of the workspace.

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "gpu/schedule/pass_sequence.hpp"
#include "gpu/schedule/size_class.hpp"
#include "support/device_limits.hpp"

namespace tilefft::gpu {

/// One kernel launch.
///
/// The groups of a fused launch are numbered by ticket, and consecutive tickets form bands of equal
/// size. Every band has some groups of each pass, so that an SM runs a mix of all passes. Each pass
/// goes through its tiles piece by piece, and takes `bands_per_piece` bands for a piece. Pass p
/// starts in band p * lag.
struct launch : pass_sequence {
  launch_recipe recipe;
  std::int64_t bands_per_piece = 1;
  /// Each pass runs this many bands behind the one before it. It is at least one piece.
  std::int64_t lag = 0;
  /// Scratch that only this launch uses is a ring, with piece i in slot i % ring_slots.
  /// It is 0 if the launch has no ring.
  std::int64_t ring_slots = 0;
  /// The last pass discards what it has read from a ring, which L2 would otherwise write to DRAM.
  bool discards_ring = false;

  /// The groups of one pass in a band. In the last bands of a piece, some may have no tile.
  [[nodiscard]] std::int64_t groups_per_band(std::size_t pass) const;
  /// The groups of all passes in a band.
  [[nodiscard]] std::int64_t band_size() const;

  /// The workspace starts with 32-bit counters. The first gives out tickets, and has a cache line
  /// to itself. From this one on, there is a counter of finished tiles for each piece and pass.
  static constexpr std::int64_t first_piece_counter = 32;
  [[nodiscard]] std::int64_t counter_bytes() const;
};

/// Where a scratch array lies in the workspace.
struct scratch_placement {
  std::int64_t first_byte = 0;
  std::int64_t slot_elements = 0;  ///< The distance between the slots of a ring; otherwise 0.
};

struct schedule {
  scalar_type precision = scalar_type::float32;
  bool in_place = false;
  int rank = 0;
  int user_dimensions = 0;  ///< Those of the descriptor, which callbacks see.
  std::vector<planner::chirp_table> chirps;
  std::vector<launch> launches{};
  std::vector<scratch_placement> scratch{};

  /// The launches repeat for each chunk of the batch, so that the workspace stays small. `batch`
  /// has the extents of the call on the dimensions that chunks can divide, and 1 on the others.
  /// `chunk` has those of one chunk, and so do the passes.
  shape batch{}, chunk{};
  /// The batch dimension whose extent is an argument of the kernels, or -1.
  int dynamic_dimension = -1;
  /// See general_program. All other extents are compiled in.
  int frame_dimension = -1;
  std::int64_t most_frames = 0;

  std::size_t workspace_bytes = 0;
};

/// The program with a recipe's cuts made, or nothing if they do not suit it.
std::optional<planner::program> after_cuts(const general_program& general,
                                           std::span<const planner::cut> cuts);

/// Nothing if the recipe does not suit the program or the device. The workspace is the least that
/// the recipe allows where program.max_workspace_bytes is below that.
std::optional<schedule> make_schedule(const planner::program& program, const recipe& recipe,
                                      const device_limits& limits);

}  // namespace tilefft::gpu
