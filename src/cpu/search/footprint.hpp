#pragma once

// The temporary memory that a recipe needs along a line. The search sizes the workspace from these
// formulas, and the transforms lay out their arrays by them. All sizes count scalars.

#include <cstdint>

#include "cpu/search/recipe.hpp"

namespace tilefft::cpu {

/// The array of Rader's or Bluestein's convolution, in whole cache lines.
std::int64_t convolution_size(const recipe& recipe, const machine& host);

/// The columns that one half of a long four-step transform works on.
struct matrix_columns {
  /// The matrix has `width` columns. For a real line, `meets_bins` tells whether this half is the
  /// one on the side of the spectrum.
  matrix_columns(const machine& host, std::int64_t width, bool real, bool meets_bins);

  std::int64_t width;
  bool mirrored;          ///< The columns past the middle one mirror the others, and are skipped.
  std::int64_t columns;   ///< Those that are transformed.
  std::int64_t per_lane;  ///< 2 where two real columns are taken as one complex column; else 1.
  std::int64_t unit;      ///< The columns of one group.
};

/// The array between the halves of a four-step transform. It holds the second half's groups.
struct middle_array {
  std::int64_t pitch, groups;

  [[nodiscard]] std::int64_t size() const { return pitch * groups; }
};

/// For a line that the caches hold.
middle_array cached_middle(const recipe& recipe, const machine& host);
/// For a long line.
middle_array long_middle(const recipe& recipe, const machine& host, bool real, bool forward);

/// All that a complex line needs beside its tiles.
std::int64_t line_scratch_size(const recipe& recipe, const machine& host);

}  // namespace tilefft::cpu
