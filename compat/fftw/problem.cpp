#include "problem.hpp"

#include <algorithm>
#include <numeric>

#include <tilefft/error.hpp>

namespace tilefft::fftw {

layout::layout(const problem& whole, side which) {
  const bool is_spectrum = (which == side::output) == (whole.way == direction::forward);
  const bool is_halved = whole.domain == domain::real && is_spectrum;
  const bool is_complex = whole.domain == domain::complex || is_halved;
  is_split = is_complex && whole.is_split;
  element = {whole.precision, is_complex && !is_split};

  for (const auto* list : {&whole.axes, &whole.batch}) {
    for (const dimension& each : *list) {
      extents.push_back(each.length);
      strides.push_back(which == side::input ? each.in : each.out);
    }
  }
  if (is_halved) extents[whole.axes.size() - 1] = whole.axes.back().length / 2 + 1;

  double size = 1, span = 0;  // In double, which cannot overflow.
  for (std::size_t d = 0; d < extents.size(); ++d) {
    if (extents[d] == 1) strides[d] = 0;
    size *= static_cast<double>(extents[d]);
    span += std::abs(static_cast<double>(strides[d])) * static_cast<double>(extents[d] - 1);
    if (std::max(size, span) > 0x1p48) {
      throw invalid_configuration("the array is past the limit of 2^48 elements");
    }
    (strides[d] < 0 ? lowest : highest) += strides[d] * (extents[d] - 1);
    count *= extents[d];
  }
}

problem with_packed(problem whole, side which) {
  const layout given(whole, which);
  std::vector<std::size_t> order(given.extents.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t d) { return std::abs(given.strides[d]); });
  std::int64_t stride = 1;
  for (const std::size_t d : order) {
    dimension& each = d < whole.axes.size() ? whole.axes[d] : whole.batch[d - whole.axes.size()];
    (which == side::input ? each.in : each.out) = stride;
    stride *= given.extents[d];
  }
  return whole;
}

}  // namespace tilefft::fftw
