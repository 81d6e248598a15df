#include "plan/in_place.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "plan/overlap.hpp"

namespace tilefft::planner {
namespace {

std::int64_t element_bytes(const operand& array) {
  return static_cast<std::int64_t>(size_of(array.element));
}

}  // namespace

bool layouts_coincide(const problem& problem) {
  const bool forward = problem.direction == direction::forward;
  const operand& forward_array = forward ? problem.input : problem.output;
  const operand& backward_array = forward ? problem.output : problem.input;
  const layout &samples = forward_array.where, &bins = backward_array.where;
  const bool real = problem.domain == domain::real;
  const std::int64_t ratio = real ? 2 : 1;
  if (element_bytes(forward_array) * ratio != element_bytes(backward_array) ||
      samples.offset != ratio * bins.offset) {
    return false;
  }

  // Padding must not grow one transform into the input of another, so `both` holds either side.
  layout both = bins;
  for (std::size_t d = 0; d < both.extents.size(); ++d) {
    const bool is_halved = real && d + 1 == problem.lengths.size();
    const std::int64_t from = samples.strides[d], to = bins.strides[d];
    // An axis of one element has a stride of 0, which suits any other.
    const bool agrees = is_halved
                            ? (from == 0 || from == 1) && (to == 0 || to == 1)
                            : samples.extents[d] <= 1 || bins.extents[d] <= 1 || from == ratio * to;
    if (!agrees) return false;
    if (both.extents[d] == 1) {
      if (!is_halved && from % ratio != 0) return false;
      both.strides[d] = is_halved ? 1 : from / ratio;
    }
    const std::int64_t room = is_halved ? (samples.extents[d] + 1) / 2 : samples.extents[d];
    both.extents[d] = std::max(both.extents[d], room);
  }
  return !overlaps_itself(both);
}

std::vector<int> coupled_dimensions(const problem& problem) {
  layout in = problem.input.where, out = problem.output.where;
  const std::int64_t in_bytes = element_bytes(problem.input);
  const std::int64_t out_bytes = element_bytes(problem.output);
  std::vector<int> coupled(in.extents.size() - problem.lengths.size());
  std::iota(coupled.begin(), coupled.end(), static_cast<int>(problem.lengths.size()));
  // The two arrays of split storage may lie anywhere, even between each other's elements.
  if (problem.input.split) return coupled;

  // From the slowest inwards, a dimension is free if it moves both layouts alike, and by more than
  // the bytes that the two span within one of its positions.
  std::ranges::stable_sort(coupled, {}, [&](int d) { return std::abs(in.strides[d]); });
  while (!coupled.empty()) {
    const int d = coupled.back();
    in.extents[d] = out.extents[d] = 1;
    const std::int64_t span = std::max(in.count() * in_bytes, out.count() * out_bytes) -
                              std::min(in.lowest() * in_bytes, out.lowest() * out_bytes);
    const std::int64_t stride = in.strides[d] * in_bytes;
    if (stride != out.strides[d] * out_bytes || std::abs(stride) < span) break;
    coupled.pop_back();
  }
  return coupled;
}

}  // namespace tilefft::planner
