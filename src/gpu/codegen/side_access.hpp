#pragma once

// Loads and stores through one side of a pass: its maps, then its callback, then global memory.

#include <array>
#include <optional>
#include <vector>

#include "gpu/codegen/kernel_scope.hpp"
#include "plan/pass.hpp"

namespace tilefft::gpu {

/// A position in a pass, with a value for each dimension, as one thread computes it.
struct guarded_position {
  std::vector<ir::value> position;
  /// Where it is false, a read gives 0 and a write does nothing.
  ir::value guard;
  /// For chained twiddles: the distance between the legs of a butterfly on each dimension.
  /// Otherwise 0.
  shape leg_strides;

  [[nodiscard]] guarded_position moved(int axis, ir::value to) const;
  [[nodiscard]] guarded_position only_if(ir::value condition) const;
};

class side_access {
 public:
  /// `shift` is added to the index of every element.
  side_access(kernel_scope& scope, const planner::side& side, ir::usage usage, ir::value shift);

  [[nodiscard]] complex_value read(const guarded_position& at) const { return read(0, at); }
  void write(const guarded_position& at, complex_value v) const { write(0, at, v); }
  /// The same side, with reads that only prefetch their elements into L2, and give 0.
  [[nodiscard]] side_access prefetching() const;
  /// These skip the maps. See ir::statement_kind::prefetch_run and discard.
  void prefetch_run(const guarded_position& at, ir::value elements) const;
  void discard(const guarded_position& at, ir::value elements) const;
  /// The same side, with writes that are scaled after the maps. A map would round again what a
  /// small scale had made subnormal.
  [[nodiscard]] side_access scaling(ir::value scale) const;

 private:
  /// Most maps only move an element and multiply it by a factor, in a load and a store alike.
  struct moved_element {
    guarded_position next;
    complex_value factor;
  };
  [[nodiscard]] moved_element follow(const planner::map& m, const guarded_position& at) const;
  /// A map's n, as a constant or an argument.
  [[nodiscard]] ir::value n_of(const planner::map& map) const;

  /// These apply the maps from `first_map` on, by recursion. plan/map.hpp has their formulas.
  [[nodiscard]] complex_value read(std::size_t first_map, const guarded_position& at) const;
  void write(std::size_t first_map, const guarded_position& at, complex_value v) const;
  [[nodiscard]] complex_value read_memory(const guarded_position& at) const;
  void write_memory(const guarded_position& at, complex_value v) const;
  /// The indices of an element's two parts, each in its array of scalars.
  [[nodiscard]] std::array<ir::value, 2> scalar_indices(const guarded_position& at) const;

  kernel_scope& scope_;
  const planner::side& side_;
  ir::value shift_;
  std::optional<ir::value> scale_;
  std::array<int, 2> arrays_{};  ///< For the real and the imaginary parts.
  /// The stride of the dynamic dimension, if it is an argument, and the elements in its unit.
  std::optional<ir::value> batch_stride_;
  std::int64_t batch_stride_unit_ = 1;
  bool prefetches_ = false;
};

complex_value select(ir::value condition, complex_value yes, complex_value no);

}  // namespace tilefft::gpu
