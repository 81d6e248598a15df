#include "transform.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <utility>

#include <tilefft/error.hpp>

namespace tilefft::fftw {
namespace {

bool is_half_complex(r2r kind) { return kind < r2r::dct1; }

problem checked(problem whole) {
  if (std::ranges::any_of(whole.axes, [](const dimension& d) { return d.length < 1; }) ||
      std::ranges::any_of(whole.batch, [](const dimension& d) { return d.length < 0; }) ||
      std::ranges::any_of(whole.kinds, [](r2r k) { return k < r2r::r2hc || k > r2r::dst4; })) {
    throw invalid_configuration("a length, a count or a kind is out of range");
  }
  if (whole.axes.empty()) {  // Rank 0 is a copy, and so is a Fourier transform of length 1.
    whole.axes = {{1, 0, 0}};
    if (whole.domain == domain::trigonometric) whole.kinds = {r2r::r2hc};
  }
  return whole;
}

/// The transform of the axes that `takes` picks, with the others as part of the batch.
problem part_of(const problem& whole, const auto& takes) {
  problem part = whole;
  part.axes.clear();
  part.kinds.clear();
  for (std::size_t d = 0; d < whole.axes.size(); ++d) {
    (takes(d) ? part.axes : part.batch).push_back(whole.axes[d]);
    if (takes(d)) part.kinds.push_back(whole.kinds[d]);
  }
  return part;
}

std::vector<step> make_steps(problem whole, aliasing memory) {
  if (whole.domain != domain::trigonometric) return {transform_step(whole, memory)};
  std::vector<step> steps;
  const auto add = [&](step next) {
    steps.push_back(std::move(next));
    for (dimension& each : whole.axes) each.in = each.out;
    for (dimension& each : whole.batch) each.in = each.out;
  };
  const problem cosines = part_of(whole, [&](auto d) { return !is_half_complex(whole.kinds[d]); });
  if (!cosines.axes.empty()) add(transform_step(cosines, memory));
  for (std::size_t axis = 0; axis < whole.axes.size(); ++axis) {
    if (!is_half_complex(whole.kinds[axis])) continue;
    add(half_complex_step(part_of(whole, [&](auto d) { return d == axis; })));
  }
  return steps;
}

/// The first byte of an array, and the one after its last.
std::array<std::intptr_t, 2> span_of(void* array, const layout& where) {
  const auto start = reinterpret_cast<std::intptr_t>(array);
  const auto bytes = static_cast<std::intptr_t>(size_of(where.element));
  return {start + where.lowest * bytes, start + (where.highest + 1) * bytes};
}

}  // namespace

transform::transform(problem whole, const arrays& in, const arrays& out)
    : whole_(checked(std::move(whole))),
      from_(whole_, side::input),
      to_(whole_, side::output),
      in_(in),
      out_(out) {
  static_cast<void>(steps_for(in, out));
}

transform::~transform() {
  for (const auto& steps : steps_) delete steps.load();
}

aliasing transform::aliasing_of(const arrays& in, const arrays& out) const {
  if (in == out) return aliasing::same_start;
  for (int i = 0; i < (from_.is_split ? 2 : 1); ++i) {
    for (int o = 0; o < (to_.is_split ? 2 : 1); ++o) {
      const auto read = span_of(in[i], from_), written = span_of(out[o], to_);
      if (read[0] < written[1] && written[0] < read[1]) return aliasing::other;
    }
  }
  return aliasing::apart;
}

const std::vector<step>& transform::steps_for(const arrays& in, const arrays& out) const {
  const aliasing memory = aliasing_of(in, out);
  auto& slot = steps_[static_cast<std::size_t>(memory)];
  const std::vector<step>* known = slot;
  if (known != nullptr) return *known;
  // No lock is held, since a fork could leave it locked. Of threads that race, the first one wins.
  auto made = std::make_unique<std::vector<step>>();
  if (to_.count > 0) *made = make_steps(whole_, memory);
  return slot.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
}

void transform::run(const arrays& in, const arrays& out) const noexcept {
  try {
    const arrays* source = &in;
    for (const step& next : steps_for(in, out)) next(*std::exchange(source, &out), out);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tilefft: fftw_execute failed: %s\n", error.what());
    std::abort();
  }
}

double transform::operations() const {
  double size = 1;
  for (const dimension& axis : whole_.axes) size *= static_cast<double>(axis.length);
  const auto count = static_cast<double>(std::max(from_.count, to_.count));
  return (whole_.domain == domain::complex ? 5 : 2.5) * count * std::log2(size);
}

std::string transform::description() const {
  std::string text = "(tilefft";
  for (const dimension& axis : whole_.axes) text.append(" ").append(std::to_string(axis.length));
  return text + ")";
}

}  // namespace tilefft::fftw
