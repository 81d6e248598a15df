#pragma once

// A recipe says which algorithm and radices compute one length. recipe_search.hpp chooses it.

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "cpu/search/machine.hpp"

namespace tilefft::cpu {

/// What the lanes of a vector hold.
enum class lane_use : std::uint8_t {
  across,  ///< The same position of neighbouring lines, whatever their strides.
  along,   ///< Neighbouring positions of one contiguous line.
};

enum class method : std::uint8_t {
  stages,     ///< Across lines only: mixed-radix Cooley-Tukey, with a stage for each radix.
  one_strip,  ///< Across lines only: one butterfly, from memory to memory.
  strips,     ///< Along a line only: a four-step transform whose halves are one butterfly each.
  four_step,  ///< Along a line only: parts[0] down the columns of a matrix, then parts[1].
  rader,      ///< A circular convolution of length n - 1, by parts[0].
  bluestein,  ///< A circular convolution of length 2n - 2 or more, by parts[0].
};

struct recipe {
  cpu::method method = method::stages;
  std::int64_t n = 1;
  std::vector<int> radices{};
  std::vector<recipe> parts{};
  /// The estimate for one group, one strip or one line. Infinite if the method cannot take n.
  double cycles = std::numeric_limits<double>::infinity();
};

std::string to_string(const recipe& recipe);

/// About how many times the kernels read and write n points. It sets the pace of prefetching.
double sweeps(const recipe& recipe);

/// The packs of tile that one group of lines needs, with the lanes across lines.
std::int64_t group_packs(const recipe& recipe);

/// Whether one kernel can do the first half of a four-step transform of length n, which has this
/// many rows, together with the twiddles and the transpose.
bool can_fuse_first_half(std::int64_t rows, std::int64_t n, const machine& host);

/// Whether a four-step recipe does that, and its last stage stores the result itself. It then needs
/// no middle array beyond its tile.
bool is_fused(const recipe& recipe, const machine& host);

}  // namespace tilefft::cpu
