#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace tilefft::test {

using number = std::complex<long double>;
/// One entry for each dimension: the transform's axes, the batch, then the outer batches.
using shape = std::vector<std::int64_t>;

inline std::int64_t product(const shape& extents) {
  std::int64_t count = 1;
  for (const std::int64_t extent : extents) count *= extent;
  return count;
}

inline shape row_major_strides(const shape& extents) {
  shape strides(extents.size(), 1);
  for (std::size_t d = extents.size() - 1; d > 0; --d) strides[d - 1] = strides[d] * extents[d];
  return strides;
}

/// offset + the sum of strides[d] * position[d], for every position in row-major order.
inline shape all_indices(const shape& extents, const shape& strides, std::int64_t offset = 0) {
  shape indices{offset};
  for (std::size_t d = 0; d < extents.size(); ++d) {
    shape grown;
    grown.reserve(indices.size() * extents[d]);
    for (const std::int64_t index : indices) {
      for (std::int64_t p = 0; p < extents[d]; ++p) grown.push_back(index + p * strides[d]);
    }
    indices = std::move(grown);
  }
  return indices;
}

/// A row-major array in the precision of the references.
struct dense {
  explicit dense(const shape& extents) : extents(extents), values(product(extents)) {}

  [[nodiscard]] shape position(std::int64_t index) const {
    shape at(extents.size());
    for (std::size_t d = extents.size(); d-- > 0; index /= extents[d]) at[d] = index % extents[d];
    return at;
  }

  shape extents;
  std::vector<number> values;
};

}  // namespace tilefft::test
