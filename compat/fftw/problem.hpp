#pragma once

// A transform as FFTW's guru interface states it. Every other planner is a special case.

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <tilefft/descriptor.hpp>

namespace tilefft::fftw {

/// The strides count elements of the input and of the output.
struct dimension {
  std::int64_t length, in, out;
};

/// The kinds from real to real, in the order of fftw_r2r_kind.
enum class r2r { r2hc, hc2r, dht, dct1, dct3, dct2, dct4, dst1, dst3, dst2, dst4 };

/// Where element (0, 0, ...) is. The second is null unless it holds split imaginary parts.
using arrays = std::array<void*, 2>;

struct problem {
  scalar_type precision;
  /// domain::trigonometric stands for every kind from real to real.
  tilefft::domain domain;
  direction way;
  bool is_split;
  std::vector<dimension> axes{}, batch{};
  /// One for each axis, from real to real.
  std::vector<r2r> kinds{};
  int threads = 1;
};

enum class side { input, output };

/// The input or the output of a problem: its axes, then its batch.
struct layout {
  layout(const problem& whole, side which);

  element_type element;  ///< Of one array, so not complex if that is split.
  bool is_split;
  std::vector<std::int64_t> extents, strides;
  /// The least and the greatest index, counted from element (0, 0, ...).
  std::int64_t lowest = 0, highest = 0;
  std::int64_t count = 1;
};

/// The same problem, with that side's elements next to each other in the order of their strides.
problem with_packed(problem whole, side which);

/// Calls visit(i, j) with the index in `a` and in `b` of each position along the axes from
/// `first_axis` on, whose extents must be equal.
template <class Visit>
void for_each_index(const layout& a, const layout& b, std::size_t first_axis, const Visit& visit,
                    std::int64_t i = 0, std::int64_t j = 0) {
  if (first_axis == a.extents.size()) return visit(i, j);
  for (std::int64_t k = 0; k < a.extents[first_axis]; ++k) {
    for_each_index(a, b, first_axis + 1, visit, i + k * a.strides[first_axis],
                   j + k * b.strides[first_axis]);
  }
}

}  // namespace tilefft::fftw
