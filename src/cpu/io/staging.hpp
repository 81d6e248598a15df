#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "cpu/io/grid.hpp"
#include "cpu/io/root_maker.hpp"
#include "cpu/io/runs.hpp"
#include "plan/layout.hpp"
#include "runtime/executable.hpp"

namespace tilefft::cpu {

/// One entry for each dimension of a program, which may add one to a layout's.
using position = std::array<std::int64_t, planner::max_dimensions + 1>;

/// The bytes of an element in one array: half of it, if the side is split.
inline std::int64_t stored_bytes(const planner::side& way) {
  return static_cast<std::int64_t>(size_of(way.element)) / (way.split ? 2 : 1);
}

/// Some neighbouring lines of one side, in one call.
struct side_lines {
  runtime::array_handles array;
  std::int64_t offset;  ///< Of the first line, in elements.
  std::int64_t count;
  const position& first;  ///< Of the first line.
  std::span<const void* const> arguments;
};

/// The positions first + row * pitch + i of a line, for i < count: at most `stretch` in all.
/// Several rows must be of one line, and fill whole packs.
struct window {
  std::int64_t first, count;
  std::int64_t rows = 1, pitch = 0;
};

/// The lines that a stage serves.
struct line_shape {
  int rank;
  int axis, across;  ///< The dimensions along a line, and from one to its neighbour.
  std::int64_t n;    ///< The positions of a line.
  /// Factors are kept in a table, rather than made for each window.
  bool keeps_factors;
};

/// Carries lines between a side's array and a buffer of plain values of type T, through the side's
/// maps, callback, element type and storage.
template <class T>
class stage {
 public:
  stage(const kernels<T>& code, planner::side way, bool load, const line_shape& shape);

  /// Loads the buffer or stores it. `spare` has spare_size() scalars.
  void move(const side_lines& memory, const grid<T>& buffer, T* spare) const;
  /// The same for a window, whose rows are the buffer's lines if it has several.
  void move(const side_lines& memory, const window& part, const grid<T>& buffer, T* spare) const;
  /// Adds the memory of a window, which may have any size, to what `ahead` fetches.
  void fetch(const side_lines& memory, const window& part, lookahead& ahead) const;

  [[nodiscard]] std::int64_t spare_size() const;
  [[nodiscard]] std::size_t table_bytes() const;

 private:
  /// The part of a window that lies in one run: like the window, it has several lines or rows.
  struct patch {
    const run& whole;
    std::int64_t skipped, count;  ///< Of the run's positions.
    std::int64_t shift;           ///< Added to the run's indices.
    std::int64_t line, lines;
    std::int64_t rows, pitch;

    [[nodiscard]] std::int64_t index() const { return whole.index + skipped * whole.step + shift; }
  };

  /// Every `step`-th element of one line in memory.
  struct elements {
    std::int64_t line, index, step, count;
  };

  /// Calls visit(patch, its first column in the window, its first row).
  template <class Visit>
  void each_patch(std::int64_t lines, const window& part, const Visit& visit) const;
  void move_joined(const side_lines& memory, const window& part, const grid<T>& buffer,
                   T* spare) const;
  void move_patch(const side_lines& memory, const patch& at, const grid<T>& buffer, T* spare) const;
  [[nodiscard]] change<T> change_of(const patch& at, T* spare) const;
  [[nodiscard]] grid<T> array_grid(const side_lines& memory, const patch& at) const;
  void make_real(const position& first, const elements& at, const grid<T>& values) const;
  void convert_line(const side_lines& memory, const elements& at, const grid<T>& values,
                    T* spare) const;

  const kernels<T>& code_;
  planner::side way_;
  bool load_;
  line_shape shape_;
  /// What the runs see: the memory's elements, or the inner type of the callback.
  bool complex_;
  /// The elements are of type T, and there is no callback.
  bool native_;
  std::vector<run> runs_;
  /// Of each run: one for each position, or one for all, or none if they are 1 or made by roots_.
  std::vector<std::vector<math::complex<T>>> factors_;
  std::optional<root_maker<T>> roots_;
  /// The parts of the spare memory: for factors, for a line of the type that the runs see, and for
  /// one of the callback's outer type.
  std::int64_t factor_room_ = 0, value_room_ = 0, outer_room_ = 0;
  /// Where the runs end, blocks of a long signal are joined, and then cut to its length.
  std::optional<planner::map> join_, window_;
  /// The runs give every position a value.
  bool covered_ = false;
};

}  // namespace tilefft::cpu
