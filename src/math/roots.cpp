#include "math/roots.hpp"

#include <bit>

namespace tilefft::math {

root_table::root_table(std::int64_t order)
    : order_(order),
      shift_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order))) / 2) {
  const std::int64_t step = std::int64_t{1} << shift_;
  for (std::int64_t k = 0; k < step; ++k) fine_.push_back(root(k, order));
  for (std::int64_t k = 0; k < order; k += step) coarse_.push_back(root(k, order));
}

}  // namespace tilefft::math
