#include "cpu/fft/batch_fft.hpp"

#include <algorithm>
#include <optional>

#include "cpu/fft/lane_fft.hpp"
#include "cpu/fft/line_fft.hpp"
#include "cpu/fft/underflow_guard.hpp"
#include "cpu/io/root_maker.hpp"
#include "math/roots.hpp"

namespace tilefft::cpu {
namespace {

/// The step between the transform Z of a real line's pairs and the line's own transform X:
///   X[k] = (Z[k] + conj Z[n - k]) / 2 - i w(k, 2n) (Z[k] - conj Z[n - k]) / 2,
///   Z[k] = (X[k] + conj X[n - k]) + i conj w(k, 2n) (X[k] - conj X[n - k]).
template <class T>
class real_step {
 public:
  /// It applies `scale`, and keeps the factors of this many bins, from `first` on.
  real_step(const line_task& task, double scale, std::int64_t first, std::int64_t count) {
    if (!task.real) return;
    const bool forward = task.direction == direction::forward;
    const math::root_table roots(2 * task.n);
    factors_.resize(count);
    for (std::int64_t k = 0; k < count; ++k) {
      const math::complex<double> w = roots.at<double>(first + k);
      factors_[k] = {static_cast<T>(w.im), static_cast<T>(forward ? -w.re : w.re)};
    }
    bins_ = {task.n, static_cast<T>(forward ? scale / 2 : scale), factors_.data()};
  }

  [[nodiscard]] const pairing<T>& bins() const { return bins_; }
  [[nodiscard]] std::size_t table_bytes() const { return bytes_of(factors_); }

 private:
  std::vector<math::complex<T>> factors_;
  pairing<T> bins_;
};

template <class T>
class across_lanes final : public batch_fft<T> {
 public:
  across_lanes(const target<T>& on, const recipe& how, const line_task& task)
      : code_(on.code),
        task_(task),
        fft_(on.code, how, task.direction),
        real_(task, task.direction == direction::forward ? task.scale : 1, 0, task.n / 2 + 1) {}

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* /*scratch*/) const override {
    T* const data = self.tile.get<T>(code_.groups(count) * fft_.pitch());
    if (!task_.real) {
      fft_.run(&from, data, count, &to, static_cast<T>(task_.scale), self.ahead);
    } else if (task_.direction == direction::forward) {
      fft_.run(&from, data, count, nullptr, 1, self.ahead);
      code_.pair(real_.bins(), true, fft_.output(data, count));
      code_.store(fft_.output(data, count), task_.n + 1, 1, to, self.ahead);
    } else {
      code_.load(from, task_.n + 1, fft_.input(data, count), self.ahead);
      code_.pair(real_.bins(), false, fft_.input(data, count));
      fft_.run(nullptr, data, count, &to, static_cast<T>(task_.scale), self.ahead);
    }
  }

  [[nodiscard]] std::int64_t scratch_size() const override { return 0; }
  [[nodiscard]] std::size_t table_bytes() const override {
    return fft_.table_bytes() + real_.table_bytes();
  }

 private:
  const kernels<T>& code_;
  line_task task_;
  lane_fft<T> fft_;
  real_step<T> real_;
};

/// Lines as long as one butterfly, which need no tile.
template <class T>
class whole_lines final : public batch_fft<T> {
 public:
  whole_lines(const target<T>& on, const recipe& how, const line_task& task)
      : code_(on.code.radix[task.n]),
        strip_(on.code.lanes / 2),
        backward_(task.direction == direction::backward),
        scale_(static_cast<T>(task.scale)),
        rest_(on, how, task) {}

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override {
    // Whole strips only: in place, one that overlaps another would transform some lines twice.
    const std::int64_t done = count & -strip_;
    if (!from.are_rows() || !to.are_rows()) {
      code_.whole_columns(from, backward_, scale_, to, done, self.ahead);
      if (done < count) rest_.run(self, from.line(done), to.line(done), count - done, scratch);
      return;
    }
    if (done > 0) code_.whole_rows(from, backward_, scale_, to, done, self.ahead);
    for (std::int64_t i = done; i < count; ++i) {  // At a distance of 0, one row fills a strip.
      code_.whole_rows({from.line(i).data}, backward_, scale_, {to.line(i).data}, strip_,
                       self.ahead);
    }
  }

  [[nodiscard]] std::int64_t scratch_size() const override { return 0; }
  [[nodiscard]] std::size_t table_bytes() const override { return rest_.table_bytes(); }

 private:
  const radix_kernels<T>& code_;
  std::int64_t strip_;
  bool backward_;
  T scale_;
  across_lanes<T> rest_;  ///< For columns that fill no strip.
};

template <class T>
class real_lines final : public batch_fft<T> {
 public:
  real_lines(const target<T>& on, const recipe& how, const line_task& task)
      : on_(on),
        task_(task),
        fft_(make_line_fft(on, how, task.direction, 1)),
        real_(task, task.scale, 1, on.host.is_long_line(task.n) ? 0 : task.n / 2),
        guard_(task.n + 1, task.n, task.scale) {
    if (on.host.is_long_line(task.n)) roots_.emplace(on.code, 2 * task.n);
  }

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override {
    if (task_.direction == direction::forward) {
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

  [[nodiscard]] std::int64_t scratch_size() const override { return fft_->scratch_size(); }
  [[nodiscard]] std::size_t table_bytes() const override {
    return fft_->table_bytes() + real_.table_bytes() + (roots_ ? roots_->table_bytes() : 0);
  }

 private:
  void to_bins(worker& self, const lines<T>& line) const {
    const auto scale = static_cast<T>(task_.scale);
    T *const zero = line.data, *const nyquist = zero + task_.n * line.step;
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
    const T nyquist = from.data[task_.n * from.step] * bins.weight;
    to.data[0] = zero + nyquist;
    to.data[to.imaginary] = zero - nyquist;
    pair(self, bins, from, to);
  }

  void pair(worker& self, const pairing<T>& all, const lines<const T>& from,
            const lines<T>& to) const {
    if (!roots_) return on_.code.pair_line(all, from, 1, task_.n / 2 + 1, to);
    const std::int64_t sign = task_.direction == direction::forward ? 1 : -1;
    const math::complex<double> quarter_turn{0, static_cast<double>(-sign)};
    each_stretch(
        self, on_.threads, task_.n / 2, [&](worker& runner, std::int64_t begin, std::int64_t end) {
          pairing<T> bins = all;
          bins.factors = roots_->line({sign * (begin + 1), sign, end - begin}, quarter_turn,
                                      runner.tile.get<T>(root_maker<T>::room(stretch)));
          on_.code.pair_line(bins, from, begin + 1, end + 1, to);
        });
  }

  target<T> on_;
  line_task task_;
  std::unique_ptr<batch_fft<T>> fft_;
  real_step<T> real_;
  underflow_guard<T> guard_;
  std::optional<root_maker<T>> roots_;  ///< For a long line, which keeps no factors.
};

/// Complex lines whose scale is folded into the tables of their transform.
template <class T>
class scaled_lines final : public batch_fft<T> {
 public:
  scaled_lines(const target<T>& on, const recipe& how, const line_task& task)
      : n_(task.n),
        fft_(make_line_fft(on, how, task.direction, task.scale)),
        guard_(task.n, task.n, task.scale) {}

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override {
    guard_.run(from, to, count,
               [&](const lines<const T>& in, const lines<T>& out, std::int64_t some, T gain) {
                 if (gain == 1) return fft_->run(self, in, out, some, scratch);
                 std::transform(in.data, in.data + 2 * n_, out.data, [=](T x) { return x * gain; });
                 fft_->run(self, out.read_only(), out, 1, scratch);
               });
  }

  [[nodiscard]] std::int64_t scratch_size() const override { return fft_->scratch_size(); }
  [[nodiscard]] std::size_t table_bytes() const override { return fft_->table_bytes(); }

 private:
  std::int64_t n_;
  std::unique_ptr<batch_fft<T>> fft_;
  underflow_guard<T> guard_;
};

}  // namespace

template <class T>
std::unique_ptr<batch_fft<T>> make_batch_fft(const target<T>& on, lane_use use, const recipe& how,
                                             const line_task& task) {
  if (how.method == method::one_strip) return std::make_unique<whole_lines<T>>(on, how, task);
  if (use == lane_use::across) return std::make_unique<across_lanes<T>>(on, how, task);
  if (task.real) return std::make_unique<real_lines<T>>(on, how, task);
  if (task.scale != 1) return std::make_unique<scaled_lines<T>>(on, how, task);
  return make_line_fft(on, how, task.direction, 1);
}

template std::unique_ptr<batch_fft<float>> make_batch_fft(const target<float>&, lane_use,
                                                          const recipe&, const line_task&);
template std::unique_ptr<batch_fft<double>> make_batch_fft(const target<double>&, lane_use,
                                                           const recipe&, const line_task&);

}  // namespace tilefft::cpu
