#pragma once

// A side's maps, composed at commit into runs.
//
// Each map is linear, and piecewise sends consecutive positions to evenly spaced indices. So a
// chain of maps comes to a few runs: strided copies, each with a factor for every position.

#include <cstdint>
#include <span>
#include <vector>

#include "math/complex.hpp"
#include "plan/pass.hpp"

namespace tilefft::cpu {

/// For i < count, connects `position + i` of a line with `index + i * stride` in memory. A value
/// that is loaded or stored is first conjugated, if that is set, and then multiplied.
struct run {
  std::int64_t position = 0;
  std::int64_t count = 0;
  std::int64_t index = 0;
  std::int64_t stride = 1;
  bool conjugate = false;
  /// The second of two runs for the same positions: a load adds it to the first.
  bool second = false;
  /// The i-th position has the factor weight * w(exponent + i * exponent_stride, order).
  math::complex<double> weight{1, 0};
  std::int64_t exponent = 0, exponent_stride = 0, order = 1;

  /// The part that starts `skipped` positions on.
  [[nodiscard]] run part(std::int64_t skipped, std::int64_t taken) const;
  /// The part whose indices lie in [low, high). Its count may be 0.
  [[nodiscard]] run within(std::int64_t low, std::int64_t high) const;
  [[nodiscard]] bool has_factors() const {
    return weight.re != 1 || weight.im != 0 || exponent != 0 || exponent_stride != 0;
  }
};

/// The runs of a load's or a store's maps, for positions [0, n). All have the same order, and the
/// second ones come last. Where a map takes a real part, so must the memory.
/// Throws unsupported_configuration for a join, a negate_index, a twiddle or a chirp.
std::vector<run> make_runs(std::span<const planner::map> maps, bool load, std::int64_t n);

}  // namespace tilefft::cpu
