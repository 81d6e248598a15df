#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "cpu/grid.hpp"
#include "cpu/runs.hpp"
#include "plan/layout.hpp"
#include "runtime/executable.hpp"

namespace tilefft::cpu {

/// One entry for each dimension of a program, which may add one to a layout's.
using position = std::array<std::int64_t, planner::max_dimensions + 1>;

/// Some neighbouring lines of one side, in one call.
struct side_lines {
  runtime::array_handles array;
  std::int64_t offset;  ///< Of the first line, in elements.
  std::int64_t count;
  const position& first;  ///< Of the first line.
  std::span<const void* const> arguments;
};

/// Carries lines between a side's array and a buffer of plain values of type T, through the side's
/// maps, callback, element type and storage.
template <class T>
class stage {
 public:
  /// For lines of n positions along `axis`, whose neighbours lie along `across`.
  stage(const kernels<T>& code, planner::side way, bool load, int rank, int axis, int across,
        std::int64_t n);

  /// Loads the buffer or stores it. `spare` has spare_size() scalars.
  void move(const side_lines& memory, const grid<T>& buffer, T* spare) const;

  [[nodiscard]] std::int64_t spare_size() const;
  [[nodiscard]] std::size_t table_bytes() const;

 private:
  /// The indices [begin, end) of the runs that one line has in memory, at index + shift.
  struct reach {
    std::int64_t begin, end, shift;
  };

  [[nodiscard]] reach reach_of(const side_lines& memory, std::int64_t line) const;
  [[nodiscard]] grid<T> array_grid(const side_lines& memory) const;
  void apply_runs(const grid<T>& elements, const reach& part, const grid<T>& buffer,
                  std::int64_t lines) const;
  void convert_line(const side_lines& memory, std::int64_t line, const reach& part,
                    const grid<T>& values, T* spare) const;

  const kernels<T>& code_;
  planner::side way_;
  bool load_;
  int rank_, axis_, across_;
  std::int64_t n_;
  /// What the runs see: the memory's elements, or the inner type of the callback.
  bool complex_;
  /// The elements are of type T, and there is no callback.
  bool native_;
  std::vector<run> runs_;
  std::vector<std::vector<math::complex<T>>> factors_;  ///< Of each run.
  std::int64_t lowest_ = 0, highest_ = -1;              ///< The indices that the runs reach.
  /// Where the runs end, blocks of a long signal are joined, and then cut to its length.
  std::optional<planner::map> join_, window_;
  /// The runs give every position a value.
  bool covered_ = false;
};

}  // namespace tilefft::cpu
