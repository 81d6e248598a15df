#pragma once

// What Rader's and Bluestein's algorithms have in common along a line.

#include <memory>
#include <utility>
#include <vector>

#include "cpu/fft/line_fft.hpp"
#include "cpu/search/footprint.hpp"
#include "cpu/search/recipe_search.hpp"
#include "math/prime_tables.hpp"

namespace tilefft::cpu {

/// The forward transform of a kernel over its length, in double whatever the line's precision. A
/// kernel that is a long line repays a vector transform, which is chosen here and used only once.
template <class T>
math::table spectrum_of(const target<T>& on, math::table kernel) {
  const target<double> exact{
      on.exact, on.exact, {on.host, on.exact.lanes, sizeof kernel[0]}, on.threads};
  const std::int64_t n = std::ssize(kernel);
  if (!exact.host.is_long_line(n)) return math::normalised_spectrum(std::move(kernel));
  const recipe found = recipe_search(exact.host).along_line(n, false);
  const auto fft = make_line_fft(exact, found, direction::forward, 1 / static_cast<double>(n));
  const aligned_array<double> scratch(line_scratch_size(found, exact.host));
  worker self;
  fft->run(self, {&kernel[0].re}, {&kernel[0].re}, 1, scratch.data());
  return kernel;
}

/// A line as a circular convolution: see math/prime_tables.hpp. Both transforms are forward, so
/// that they share their tables. The scratch holds the convolution, then what they need.
template <class T>
class convolved_line : public batch_fft<T> {
 public:
  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override {
    for (std::int64_t i = 0; i < count; ++i)
      run_line(self, from.data + i * from.distance, to.data + i * to.distance, scratch);
  }

 protected:
  convolved_line(const target<T>& on, const recipe& recipe)
      : on_(on),
        n_(recipe.n),
        length_(recipe.parts[0].n),
        own_(convolution_size(recipe, on.host)),
        inner_(make_line_fft(on, recipe.parts[0], direction::forward, 1)) {}

  virtual void run_line(worker& self, const T* from, T* to, T* scratch) const = 0;

  void transform(worker& self, T* scratch) const {
    inner_->run(self, {scratch}, {scratch}, 1, scratch + own_);
  }

  void multiply(worker& self, const T* from, T sign, const std::vector<math::complex<T>>& factors,
                T* to) const {
    each_segment(self, on_.threads, std::ssize(factors),
                 [&](worker& /*runner*/, std::int64_t begin, std::int64_t end) {
                   on_.code.multiply_line(from + 2 * begin, sign, &factors[begin].re, end - begin,
                                          to + 2 * begin);
                 });
  }

  target<T> on_;
  std::int64_t n_, length_, own_;
  std::unique_ptr<batch_fft<T>> inner_;
  std::vector<math::complex<T>> spectrum_;
};

}  // namespace tilefft::cpu
