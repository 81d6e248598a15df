#include "mirror.hpp"

#include <algorithm>
#include <complex>
#include <span>

namespace tilefft::python {
namespace {

/// A loop over one axis. Position i takes its values from i, or from -i where it is reflected.
struct loop {
  std::int64_t first, count, stride;
  bool is_reflected;
};

template <class Complex>
void reflect(Complex* to, const Complex* from, std::span<const loop> loops) {
  const auto [first, count, stride, is_reflected] = loops.front();
  const bool is_innermost = loops.size() == 1;
  for (std::int64_t i = first; i < count; ++i) {
    const Complex* const source = from + (is_reflected && i > 0 ? count - i : i) * stride;
    if (is_innermost) {
      to[i * stride] = std::conj(*source);
    } else {
      reflect(to + i * stride, source, loops.subspan(1));
    }
  }
}

}  // namespace

void mirror(const array& half, const std::vector<std::size_t>& axes, std::size_t length) {
  std::vector<loop> loops;
  for (std::size_t d = 0; d < half.axes.size(); ++d) {
    const auto [count, stride] = half.axes[d];
    const bool is_halved = d == axes.back();
    loops.push_back({static_cast<std::int64_t>(is_halved ? count : 0),
                     static_cast<std::int64_t>(is_halved ? length : count), stride,
                     std::ranges::count(axes, d) > 0});
  }
  const auto run = [&](auto* values) { reflect(values, values, loops); };
  if (half.type.scalar == scalar_type::float64) {
    run(reinterpret_cast<std::complex<double>*>(half.origin));
  } else {
    run(reinterpret_cast<std::complex<float>*>(half.origin));
  }
}

}  // namespace tilefft::python
