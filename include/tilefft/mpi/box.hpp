#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <tilefft/export.hpp>

namespace tilefft::mpi {

/// The part of a grid that one rank holds, as a packed array. `box{}` is empty.
struct TILEFFT_API box {
  /// One for each axis of the grid.
  std::vector<std::size_t> start{}, extents{};
  /// The axes from the slowest in memory to the fastest. The default is row-major.
  std::vector<int> order{};

  /// The elements of one transform. Those of a batch follow each other.
  [[nodiscard]] std::size_t count() const;
  /// The element at p has the index: sum of (p[axis] - start[axis]) * strides()[axis].
  [[nodiscard]] std::vector<std::int64_t> strides() const;

  friend bool operator==(const box&, const box&) = default;
};

/// That rank's part of a grid that is cut evenly along `axis`.
TILEFFT_API box slab(const std::vector<std::size_t>& lengths, int rank, int ranks, int axis = 0);

/// That rank's part of a grid that is cut evenly along all but `whole_axis`. Both helpers count
/// a negative axis from the end.
TILEFFT_API box pencil(const std::vector<std::size_t>& lengths, int rank, int ranks,
                       int whole_axis = -1);

}  // namespace tilefft::mpi
