#include "cpu/fft/line_fft.hpp"

#include <algorithm>
#include <cstring>

#include "cpu/fft/four_step.hpp"
#include "cpu/fft/long_line.hpp"
#include "cpu/fft/short_line.hpp"
#include "cpu/fft/tables.hpp"
#include "math/factor.hpp"

namespace tilefft::cpu {
namespace {

/// The forward transform of a kernel over its length, in double whatever the line's precision. A
/// kernel beyond the second cache repays the making of a vector transform.
template <class T>
math::table spectrum_of(const target<T>& on, math::table kernel) {
  const target<double> exact{
      on.exact, on.exact, {on.host, on.exact.lanes, sizeof kernel[0]}, on.threads};
  const std::int64_t n = std::ssize(kernel);
  if (!exact.host.is_long_line(n)) return math::normalised_spectrum(std::move(kernel));
  const recipe how = cookbook(exact.host).along_line(n, false);
  const auto fft = make_line_fft(exact, how, direction::forward, 1 / static_cast<double>(n));
  const aligned_array<double> scratch(fft->scratch_size());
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

  [[nodiscard]] std::int64_t scratch_size() const override { return own_ + inner_->scratch_size(); }

 protected:
  convolved_line(const target<T>& on, const recipe& how)
      : on_(on),
        n_(how.n),
        length_(how.parts[0].n),
        own_(math::round_up(2 * length_, cache_line / sizeof(T))),
        inner_(make_line_fft(on, how.parts[0], direction::forward, 1)) {}

  virtual void run_line(worker& self, const T* from, T* to, T* scratch) const = 0;

  void transform(worker& self, T* scratch) const {
    inner_->run(self, {scratch}, {scratch}, 1, scratch + own_);
  }

  void multiply(worker& self, const T* from, T sign, const std::vector<math::complex<T>>& factors,
                T* to) const {
    each_stretch(self, on_.threads, std::ssize(factors),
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

/// The second transform stands for a backward one by conjugating what goes in and what comes out.
template <class T>
class bluestein_line final : public convolved_line<T> {
 public:
  bluestein_line(const target<T>& on, const recipe& how, bool backward, double scale)
      : convolved_line<T>(on, how) {
    math::table chirp = math::chirp(how.n);
    math::table spectrum = spectrum_of(on, math::chirp_kernel(chirp, this->length_));
    this->spectrum_ = rounded<T>(std::move(spectrum), scale, !backward);
    chirp_ = rounded<T>(std::move(chirp), 1, backward);
  }

  void run_line(worker& self, const T* from, T* to, T* scratch) const override {
    this->multiply(self, from, 1, chirp_, scratch);
    std::fill(scratch + 2 * this->n_, scratch + 2 * this->length_, T{0});
    this->transform(self, scratch);
    this->multiply(self, scratch, -1, this->spectrum_, scratch);
    this->transform(self, scratch);
    this->multiply(self, scratch, -1, chirp_, to);
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return this->inner_->table_bytes() + bytes_of(this->spectrum_, chirp_);
  }

 private:
  std::vector<math::complex<T>> chirp_;
};

/// The second transform reverses the convolution, which leaves X[g^j] where x[g^j] went in. The
/// caller's arrays are walked in order, and only the scratch, which is in the cache, at random.
template <class T>
class rader_line final : public convolved_line<T> {
 public:
  rader_line(const target<T>& on, const recipe& how, bool backward, double scale)
      : convolved_line<T>(on, how),
        logarithms_(how.n - 1),
        backward_(backward),
        scale_(static_cast<T>(scale)) {
    const std::vector<std::int64_t> powers = math::generator_powers(how.n);
    this->spectrum_ = rounded<T>(spectrum_of(on, math::rader_kernel(powers)), scale);
    for (std::size_t j = 0; j < powers.size(); ++j) logarithms_[powers[j] - 1] = j;
  }

  void run_line(worker& self, const T* from, T* to, T* scratch) const override {
    const std::int64_t* const logarithms = logarithms_.data();
    const std::int64_t n = this->n_;
    const math::complex<T> zero{from[0] * scale_, from[1] * scale_};
    each_stretch(self, this->on_.threads, n - 1,
                 [=](worker& /*runner*/, std::int64_t begin, std::int64_t end) {
                   for (std::int64_t j = begin; j < end; ++j)
                     copy(from + 2 * j + 2, scratch + 2 * logarithms[j]);
                 });
    this->transform(self, scratch);
    to[0] = zero.re + scratch[0] * scale_;
    to[1] = zero.im + scratch[1] * scale_;
    this->multiply(self, scratch, 1, this->spectrum_, scratch);
    scratch[0] += zero.re;
    scratch[1] += zero.im;
    this->transform(self, scratch);
    T* const first = to + (backward_ ? 2 * n - 2 : 2);
    const std::int64_t step = backward_ ? -2 : 2;
    each_stretch(self, this->on_.threads, n - 1,
                 [=](worker& /*runner*/, std::int64_t begin, std::int64_t end) {
                   for (std::int64_t k = begin; k < end; ++k)
                     copy(scratch + 2 * logarithms[k], first + k * step);
                 });
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return this->inner_->table_bytes() + bytes_of(this->spectrum_, logarithms_);
  }

 private:
  static void copy(const T* from, T* to) { std::memcpy(to, from, 2 * sizeof(T)); }

  std::vector<std::int64_t> logarithms_;  ///< Of 1 to n - 1, to the base g.
  bool backward_;
  T scale_;
};

}  // namespace

template <class T>
std::unique_ptr<batch_fft<T>> make_line_fft(const target<T>& on, const recipe& how, direction way,
                                            double scale) {
  const bool backward = way == direction::backward;
  switch (how.method) {
    case method::rader: return std::make_unique<rader_line<T>>(on, how, backward, scale);
    case method::bluestein: return std::make_unique<bluestein_line<T>>(on, how, backward, scale);
    case method::strips: return std::make_unique<short_line<T>>(on, how, way, scale);
    default: break;
  }
  if (on.host.is_long_line(how.n))
    return std::make_unique<long_line<T>>(on, how, way, false, scale);
  return std::make_unique<four_step<T>>(on, how, way, scale);
}

template std::unique_ptr<batch_fft<float>> make_line_fft(const target<float>&, const recipe&,
                                                         direction, double);
template std::unique_ptr<batch_fft<double>> make_line_fft(const target<double>&, const recipe&,
                                                          direction, double);

}  // namespace tilefft::cpu
