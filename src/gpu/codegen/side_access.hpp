#pragma once

#include <array>
#include <vector>

#include "gpu/codegen/kernel_scope.hpp"
#include "plan/pass.hpp"

namespace tilefft::gpu {

/// A position of a pass, as one thread sees it.
struct place {
  std::vector<ir::value> position;
  /// Where it fails, a read gives 0 and a write does nothing.
  ir::value guard;
  /// For each dimension, how far apart the legs of a butterfly lie, if twiddles are to be chained.
  shape chain_steps;

  [[nodiscard]] place moved(int axis, ir::value to) const;
  [[nodiscard]] place only_if(ir::value condition) const;
};

/// Reads and writes through one side of a pass: its maps, its callback, then memory.
class side_access {
 public:
  /// `shift` moves every access, in elements.
  side_access(kernel_scope& scope, const planner::side& way, ir::usage usage, ir::value shift);

  [[nodiscard]] complex_value read(const place& at) const { return read(0, at); }
  void write(const place& at, complex_value v) const { write(0, at, v); }
  /// The same side, whose reads give 0 and only fetch their elements into the cache.
  [[nodiscard]] side_access prefetching() const;

 private:
  /// What the maps that move one element, and multiply it, do alike in both directions.
  struct step {
    place next;
    complex_value factor;
  };
  [[nodiscard]] step follow(const planner::map& m, const place& at) const;

  [[nodiscard]] complex_value read(std::size_t first_map, const place& at) const;
  void write(std::size_t first_map, const place& at, complex_value v) const;
  [[nodiscard]] complex_value read_memory(const place& at) const;
  void write_memory(const place& at, complex_value v) const;
  /// The index of one part of an element, in its array of scalars.
  [[nodiscard]] ir::value scalar_index(const place& at, int part) const;

  kernel_scope& scope_;
  const planner::side& way_;
  ir::value shift_;
  std::array<int, 2> arrays_{};  ///< For the real and the imaginary parts.
  bool prefetches_ = false;
};

complex_value select(ir::value condition, complex_value yes, complex_value no);

}  // namespace tilefft::gpu
