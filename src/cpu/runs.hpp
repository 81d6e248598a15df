#pragma once

// A side's maps, worked out at commit. Each map is linear and sends evenly spaced positions to
// evenly spaced positions, so a whole chain of them comes to a few strided copies with factors.

#include <cstdint>
#include <span>
#include <vector>

#include "math/prime_tables.hpp"
#include "plan/pass.hpp"

namespace tilefft::cpu {

/// Joins `count` positions of a line, from `position` on, to every `step`-th index from `index` on.
/// A value that passes either way is first conjugated, if that is set, and then multiplied.
struct run {
  std::int64_t position = 0;
  std::int64_t count = 0;
  std::int64_t index = 0;
  std::int64_t step = 1;
  bool conjugate = false;
  /// The second of two runs that share their positions: a load adds it to the first.
  bool second = false;
  math::table factors{};  ///< One for each position, or none if all are 1.
};

/// The runs of the maps, for positions [0, n). Where a map takes a real part, so must the memory.
/// The maps must not include a join, a twiddle or a chirp, nor `hermitian` in a store.
std::vector<run> load_runs(std::span<const planner::map> maps, std::int64_t n);
std::vector<run> store_runs(std::span<const planner::map> maps, std::int64_t n);

}  // namespace tilefft::cpu
