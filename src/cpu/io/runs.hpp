#pragma once

// A side's maps, worked out at commit. Each map is linear and sends evenly spaced positions to
// evenly spaced positions, so a whole chain of them comes to a few strided copies with factors.

#include <cstdint>
#include <span>
#include <vector>

#include "math/complex.hpp"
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
  /// The i-th position has the factor weight * w(turn + i * turn_step, order).
  math::complex<double> weight{1, 0};
  std::int64_t turn = 0, turn_step = 0, order = 1;

  /// The part that starts `skipped` positions on.
  [[nodiscard]] run part(std::int64_t skipped, std::int64_t taken) const;
  /// The part whose indices lie in [low, high). Its count may be 0.
  [[nodiscard]] run within(std::int64_t low, std::int64_t high) const;
  [[nodiscard]] bool has_factors() const {
    return weight.re != 1 || weight.im != 0 || turn != 0 || turn_step != 0;
  }
};

/// The runs of a load's or a store's maps, for positions [0, n). All have the same order, and the
/// second ones come last. Where a map takes a real part, so must the memory.
/// The maps must not include a join, a twiddle or a chirp.
std::vector<run> make_runs(std::span<const planner::map> maps, bool load, std::int64_t n);

}  // namespace tilefft::cpu
