#include "array.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <span>

namespace tilefft::python {
namespace {

std::span<std::byte> bytes_of(const array& values) {
  std::size_t count = 1;
  for (const auto& [extent, stride] : values.axes) {
    if (extent == 0) return {};
    count += (extent - 1) * std::abs(stride);
  }
  const std::size_t size = size_of(values.type);
  return {values.origin - values.offset() * size, count * size};
}

}  // namespace

std::int64_t array::offset() const {
  std::int64_t sum = 0;
  for (const auto& [count, stride] : axes) {
    if (stride < 0 && count > 0) sum -= stride * static_cast<std::int64_t>(count - 1);
  }
  return sum;
}

array_layout array::layout() const {
  array_layout result{type, std::vector<std::size_t>(axes.size()),
                      std::vector<std::int64_t>(axes.size())};
  std::ranges::transform(axes, result.shape.begin(), &axis::count);
  std::ranges::transform(axes, result.strides.begin(), &axis::stride);
  return result;
}

output_data array::data() const {
  const std::span<std::byte> bytes = bytes_of(*this);
  return {bytes.data(), type, bytes.size()};
}

bool array::may_overlap(const array& other) const {
  const std::span<std::byte> a = bytes_of(*this), b = bytes_of(other);
  return std::less()(a.data(), b.data() + b.size()) && std::less()(b.data(), a.data() + a.size());
}

bool array::is_packed() const {
  std::int64_t expected = 1;
  return std::all_of(axes.rbegin(), axes.rend(), [&](axis each) {
    const bool fits = each.count == 1 || each.stride == expected;
    expected *= static_cast<std::int64_t>(each.count);
    return fits;
  });
}

array array::operator[](std::size_t index) const {
  return {origin + axes.front().stride * static_cast<std::int64_t>(index * size_of(type)),
          type,
          {axes.begin() + 1, axes.end()}};
}

array array::parts() const {
  array reals{origin, {type.scalar, false}, axes};
  for (axis& each : reals.axes) each.stride *= 2;
  reals.axes.push_back({2, 1});
  return reals;
}

}  // namespace tilefft::python
