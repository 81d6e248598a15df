#pragma once

// A real transform of length 2n, as a complex one of the n pairs z[j] = x[2j] + i x[2j + 1], and a
// sweep that pairs bin k with bin n - k.

#include <memory>
#include <optional>
#include <vector>

#include "cpu/fft/line_fft.hpp"
#include "cpu/fft/underflow_guard.hpp"
#include "cpu/io/root_maker.hpp"
#include "math/split_roots.hpp"

namespace tilefft::cpu {

/// The factors that connect the transform Z of a real line's pairs with the line's own transform X:
///   X[k] = (Z[k] + conj Z[n - k]) / 2 - i w(k, 2n) (Z[k] - conj Z[n - k]) / 2,
///   Z[k] = (X[k] + conj X[n - k]) + i conj w(k, 2n) (X[k] - conj X[n - k]).
template <class T>
class real_factors {
 public:
  /// It applies `scale`, and keeps the factors of this many bins, from `first` on.
  real_factors(const line_problem& problem, double scale, std::int64_t first, std::int64_t count) {
    if (!problem.real) return;
    const bool forward = problem.direction == direction::forward;
    factors_.resize(first + count);
    math::fill_roots<T>(2 * problem.n, factors_);
    for (std::int64_t k = 0; k < count; ++k) {
      const math::complex<T> w = factors_[first + k];
      factors_[k] = {w.im, forward ? -w.re : w.re};
    }
    factors_.resize(count);
    bins_ = {problem.n, static_cast<T>(forward ? scale / 2 : scale), factors_.data()};
  }

  [[nodiscard]] const pairing<T>& bins() const { return bins_; }
  [[nodiscard]] std::size_t table_bytes() const { return bytes_of(factors_); }

 private:
  std::vector<math::complex<T>> factors_;
  pairing<T> bins_;
};

/// Contiguous real lines, one after another.
template <class T>
class real_lines final : public batch_fft<T> {
 public:
  real_lines(const target<T>& on, const recipe& recipe, const line_problem& problem)
      : on_(on),
        problem_(problem),
        fft_(make_line_fft(on, recipe, problem.direction, 1)),
        real_(problem, problem.scale, 1, on.host.is_long_line(problem.n) ? 0 : problem.n / 2),
        guard_(problem.n + 1, problem.n, problem.scale) {
    if (on.host.is_long_line(problem.n)) roots_.emplace(on.code, 2 * problem.n);
  }

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override {
    if (problem_.direction == direction::forward) {
      fft_->run(self, from, to, count, scratch);
      for (std::int64_t i = 0; i < count; ++i) to_bins(self, to.line(i));
      return;
    }
    guard_.run(from, to, count,
               [&](const lines<const T>& bins, const lines<T>& pairs, std::int64_t some, T gain) {
                 for (std::int64_t i = 0; i < some; ++i)
                   from_bins(self, bins.line(i), gain, pairs.line(i));
                 fft_->run(self, pairs.read_only(), pairs, some, scratch);
               });
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return fft_->table_bytes() + real_.table_bytes() + (roots_ ? roots_->table_bytes() : 0);
  }

 private:
  void to_bins(worker& self, const lines<T>& line) const {
    const auto scale = static_cast<T>(problem_.scale);
    T *const zero = line.data, *const nyquist = zero + problem_.n * line.stride;
    const T even = zero[0], odd = zero[1];
    zero[0] = (even + odd) * scale;
    nyquist[0] = (even - odd) * scale;
    zero[1] = nyquist[1] = 0;
    pair(self, real_.bins(), line.read_only(), line);
  }

  void from_bins(worker& self, const lines<const T>& from, T gain, const lines<T>& to) const {
    pairing<T> bins = real_.bins();
    bins.weight *= gain;
    const T zero = from.data[0] * bins.weight;
    const T nyquist = from.data[problem_.n * from.stride] * bins.weight;
    to.data[0] = zero + nyquist;
    to.data[to.imaginary] = zero - nyquist;
    pair(self, bins, from, to);
  }

  void pair(worker& self, const pairing<T>& all, const lines<const T>& from,
            const lines<T>& to) const {
    if (!roots_) return on_.code.pair_line(all, from, 1, problem_.n / 2 + 1, to);
    const std::int64_t sign = problem_.direction == direction::forward ? 1 : -1;
    const math::complex<double> rotation{0, static_cast<double>(-sign)};
    each_segment(self, on_.threads, problem_.n / 2,
                 [&](worker& runner, std::int64_t begin, std::int64_t end) {
                   pairing<T> bins = all;
                   bins.factors = roots_->line({sign * (begin + 1), sign, end - begin}, rotation,
                                               runner.tile.get<T>(root_room(segment_points)));
                   on_.code.pair_line(bins, from, begin + 1, end + 1, to);
                 });
  }

  target<T> on_;
  line_problem problem_;
  std::unique_ptr<batch_fft<T>> fft_;
  real_factors<T> real_;
  underflow_guard<T> guard_;
  std::optional<root_maker<T>> roots_;  ///< For a long line, which keeps no factors.
};

}  // namespace tilefft::cpu
