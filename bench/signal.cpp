#include "bench/signal.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "bench/parallel.hpp"

namespace tilefft::bench {
namespace {

/// Uniform in [-1, 1). A hash of the index, so that any thread can make any part of the input.
double noise(std::uint64_t index) {
  std::uint64_t bits = index + 1;
  for (int round = 0; round < 3; ++round) {
    bits *= 0x9e3779b97f4a7c15U;  // 2^64 over the golden ratio
    bits ^= bits >> 32;
  }
  return static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63;
}

/// A row holds the whole batch: the array is one row, or one for each point if the batch is
/// fastest.
template <class Real>
void fill(const workload& work, Real* scalars) {
  const array_layout layout = work.input();
  const std::size_t count = layout.count() * layout.parts();
  const std::size_t row = work.kind == kind::col ? layout.batch * layout.parts() : count;
  const std::size_t cycle = period(work) * layout.distance * layout.parts();
  parallel_ranges(count, core_count(), [&](std::size_t i, std::size_t end) {
    while (i < end) {
      const std::size_t phase = i % row % cycle;
      const std::size_t first = i / row * cycle + phase;
      const std::size_t run = std::min({cycle - phase, row - i % row, end - i});
      for (std::size_t k = 0; k < run; ++k) scalars[i + k] = static_cast<Real>(noise(first + k));
      i += run;
    }
  });
}

template <class Real>
std::vector<std::byte> make_coefficients(const workload& work) {
  const std::size_t count = work.points() * work.input().parts();
  std::vector<std::byte> bytes(count * sizeof(Real));
  auto* const scalars = reinterpret_cast<Real*>(bytes.data());
  for (std::size_t k = 0; k < count; ++k) {
    scalars[k] = static_cast<Real>(work.kind == kind::conv
                                       ? noise(~std::uint64_t{k} - 1)
                                       : 0.5 - 0.5 * std::cos(2 * std::numbers::pi * k / count));
  }
  return bytes;
}

}  // namespace

std::size_t period(const workload& work) {
  const std::size_t affordable = std::clamp<std::size_t>((1 << 18) / work.points(), 3, 251);
  return std::min(work.batch, affordable | 1);
}

void fill_input(const workload& work, void* input) {
  if (work.is_double()) return fill(work, static_cast<double*>(input));
  fill(work, static_cast<float*>(input));
}

std::vector<std::byte> coefficients(const workload& work) {
  return work.is_double() ? make_coefficients<double>(work) : make_coefficients<float>(work);
}

}  // namespace tilefft::bench
