#include "cpu/fft/kernel_spectrum.hpp"

#include <cmath>
#include <memory>
#include <type_traits>
#include <utility>

#include "cpu/fft/line_fft.hpp"
#include "cpu/fft/tables.hpp"
#include "cpu/search/borrowed_search.hpp"
#include "cpu/search/footprint.hpp"

namespace tilefft::cpu {
namespace {

void transform_in_place(const built_transform& transform, math::table& values) {
  const aligned_array<double> scratch(transform.scratch_size);
  worker self;
  transform.fft->run(self, {&values[0].re}, {&values[0].re}, 1, scratch.data());
}

}  // namespace

template <class T>
std::vector<math::complex<T>> kernel_spectrum(const target<T>& on, math::table kernel, double scale,
                                              bool conjugate, const built_transform& given) {
  const std::int64_t n = std::ssize(kernel);
  if (given.fft != nullptr) {
    transform_in_place(given, kernel);
  } else {
    const machine host{on.host, on.exact.lanes, sizeof kernel[0]};
    const recipe found = borrowed_search(host)->as_matrix(n);
    // A length such as 2 * 23 has no two factors that fill a vector.
    if (!std::isfinite(found.cycles)) {
      return rounded<T>(math::normalised_spectrum(std::move(kernel)), scale, conjugate);
    }
    const target<double> exact{on.exact, on.exact, host, host.is_long_line(n) ? on.threads : 1};
    const auto fft = make_line_fft(exact, found, direction::forward, 1);
    transform_in_place({fft.get(), line_scratch_size(found, host)}, kernel);
  }
  const auto length = static_cast<double>(n);
  if constexpr (std::is_same_v<T, double>) {
    // A rounded 1 / n would put the same error into every bin, and so into the result.
    for (math::complex<double>& bin : kernel) bin = {bin.re / length, bin.im / length};
  } else {
    scale /= length;
  }
  return rounded<T>(std::move(kernel), scale, conjugate);
}

template std::vector<math::complex<float>> kernel_spectrum(const target<float>&, math::table,
                                                           double, bool, const built_transform&);
template std::vector<math::complex<double>> kernel_spectrum(const target<double>&, math::table,
                                                            double, bool, const built_transform&);

}  // namespace tilefft::cpu
