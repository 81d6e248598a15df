// The workspace holds the counters of fused launches, then each scratch array. An array that only
// one fused launch uses shrinks to a ring, with a slot for each piece that is in flight.

#include "gpu/schedule/workspace.hpp"

#include <algorithm>
#include <bit>

#include "math/factor.hpp"

namespace tilefft::gpu {
namespace {

using math::ceil_div;
using planner::array_role;
using planner::pass;
using planner::side;

/// An array starts on a multiple of this many bytes, and a slot of a ring on as many elements.
constexpr std::int64_t array_alignment = 256;

bool uses(const side& side, std::size_t scratch) {
  return side.role == array_role::scratch && side.index == static_cast<int>(scratch);
}

/// Translates a stride into an array that has been packed with other extents. A side may have cut
/// one of the array's dimensions in two, so its strides are multiples of the array's own.
std::int64_t repacked(std::int64_t stride, const planner::scratch_array& from,
                      const planner::scratch_array& to) {
  std::int64_t unit = 0, result = 0;
  for (std::size_t d = 0; d < from.strides.size(); ++d) {
    if (from.extents[d] == 1 || from.strides[d] > stride || from.strides[d] < unit) continue;
    unit = from.strides[d];
    result = stride / unit * to.strides[d];
  }
  return result;
}

/// Gives the passes the extents of one chunk, and each scratch array its strides and its offset.
schedule laid_out(schedule schedule, const std::vector<planner::scratch_array>& scratch) {
  std::int64_t bytes = 0;
  for (launch& launch : schedule.launches) {
    for (pass& pass : launch.passes) {
      for (std::size_t d = 0; d < schedule.chunk.size(); ++d) {
        if (schedule.batch[d] > 1) pass.extents[d] = schedule.chunk[d];
      }
    }
    bytes = std::max(bytes, launch.counter_bytes());
  }
  for (std::size_t s = 0; s < scratch.size(); ++s) {
    std::vector<side*> sides;
    std::vector<launch*> users;
    for (launch& launch : schedule.launches) {
      for (pass& pass : launch.passes) {
        for (side* side : {&pass.load, &pass.store}) {
          if (!uses(*side, s)) continue;
          sides.push_back(side);
          users.push_back(&launch);
        }
      }
    }
    scratch_placement& place = schedule.scratch.emplace_back();
    if (users.empty()) continue;
    launch& first = *users.front();
    const bool is_ring = &first == users.back();
    shape extents = scratch[s].extents;
    for (int d = 0; d < std::ssize(extents); ++d) {
      if (schedule.batch[d] > 1) extents[d] = schedule.chunk[d];
      if (is_ring && first.divides(d)) extents[d] = std::min(extents[d], first.piece[d]);
    }
    const planner::scratch_array array =
        planner::packed_like(scratch[s].element, extents, scratch[s].strides);
    for (side* side : sides) {
      for (std::int64_t& stride : side->strides) stride = repacked(stride, scratch[s], array);
    }
    std::int64_t elements = array.count();
    if (is_ring) {
      // A slot is in use from the start of the first pass on its piece until the last pass has read
      // it. The last pass starts (passes - 1) * lag bands later, and half the margin of the lag is
      // allowed for its loads. If that is too little, the first pass waits for the slot.
      const std::int64_t bands_in_use =
          (std::ssize(first.passes) - 1) * first.lag + (first.lag - first.bands_per_piece) / 2;
      first.ring_slots = ceil_div(bands_in_use, first.bands_per_piece) + 1;
      place.slot_elements = math::round_up(elements, array_alignment);
      elements += (std::min(first.ring_slots, first.pieces()) - 1) * place.slot_elements;
    }
    place.first_byte = math::round_up(bytes, array_alignment);
    bytes = place.first_byte + elements * static_cast<std::int64_t>(size_of(array.element));
  }
  schedule.workspace_bytes = static_cast<std::size_t>(bytes);
  return schedule;
}

}  // namespace

schedule with_workspace(schedule schedule, const std::vector<planner::scratch_array>& scratch,
                        std::size_t limit, bool strict) {
  schedule.chunk = schedule.batch;
  const int dynamic = schedule.dynamic_dimension;
  const auto fits = [&] { return laid_out(schedule, scratch).workspace_bytes <= limit; };
  if (dynamic < 0 || fits()) return laid_out(schedule, scratch);
  schedule.chunk[dynamic] = 1;
  if (strict && !fits()) std::ranges::fill(schedule.chunk, 1);
  // A binary search for the largest chunk that fits.
  std::int64_t most = 1;
  for (auto bit = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(schedule.batch[dynamic]));
       bit > 0; bit /= 2) {
    schedule.chunk[dynamic] = most + bit;
    if (schedule.chunk[dynamic] <= schedule.batch[dynamic] && fits()) most += bit;
  }
  // The same number of chunks, made as equal as they can be.
  schedule.chunk[dynamic] =
      ceil_div(schedule.batch[dynamic], ceil_div(schedule.batch[dynamic], most));
  return laid_out(schedule, scratch);
}

}  // namespace tilefft::gpu
