#include "math/roots.hpp"

#include <algorithm>
#include <bit>

namespace tilefft::math {
namespace {

complex<double> rounded(const complex<long double>& w) {
  return {static_cast<double>(w.re), static_cast<double>(w.im)};
}

/// Log2 of the fine table's length: about sqrt(order), but its angles stay below 2 pi / 128.
int fine_bits(std::int64_t order) {
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order)));
  return std::clamp(bits - 8, 0, bits / 2);
}

}  // namespace

root_table::root_table(std::int64_t order) : order_(order), shift_(fine_bits(order)) {
  const std::int64_t stride = std::int64_t{1} << shift_;
  for (std::int64_t k = 0; k < stride; ++k) {
    fine_.push_back(rounded(root(k, order) - complex<long double>{1, 0}));
  }
  for (std::int64_t k = 0; k < order; k += stride) {
    const complex<long double> exact = root(k, order);
    const complex<double> c = rounded(exact);
    coarse_.push_back({c, rounded(exact - complex<long double>{c.re, c.im})});
  }
}

}  // namespace tilefft::math
