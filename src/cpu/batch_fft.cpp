#include "cpu/batch_fft.hpp"

#include <optional>

#include "cpu/lane_fft.hpp"
#include "cpu/line_fft.hpp"
#include "cpu/root_maker.hpp"
#include "math/roots.hpp"

namespace tilefft::cpu {
namespace {

/// The step between the transform Z of a real line's pairs and the line's own transform X:
///   X[k] = (Z[k] + conj Z[n - k]) / 2 - i w(k, 2n) (Z[k] - conj Z[n - k]) / 2,
///   Z[k] = (X[k] + conj X[n - k]) + i conj w(k, 2n) (X[k] - conj X[n - k]).
template <class T>
class real_step {
 public:
  /// It keeps the factors of this many bins, from `first` on.
  real_step(const line_task& task, std::int64_t first, std::int64_t count) {
    if (!task.real) return;
    const bool forward = task.way == direction::forward;
    const double weight = forward ? task.scale / 2 : task.scale;
    const math::root_table roots(2 * task.n);
    factors_.resize(count);
    for (std::int64_t k = 0; k < count; ++k) {
      const math::complex<double> w = scaled(roots.at<double>(first + k), weight);
      factors_[k] = {static_cast<T>(w.im), static_cast<T>(forward ? -w.re : w.re)};
    }
    bins_ = {task.n, static_cast<T>(weight), factors_.data()};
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
      : code_(on.code), task_(task), fft_(on.code, how, task.way), real_(task, 0, task.n / 2 + 1) {}

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* /*scratch*/) const override {
    T* const data = self.tile.get<T>(code_.groups(count) * fft_.pitch());
    if (!task_.real) {
      fft_.run(&from, data, count, &to, static_cast<T>(task_.scale), self.ahead);
    } else if (task_.way == direction::forward) {
      fft_.run(&from, data, count, nullptr, 1, self.ahead);
      code_.pair(real_.bins(), true, fft_.output(data, count));
      code_.store(fft_.output(data, count), task_.n + 1, 1, to, self.ahead);
    } else {
      code_.load(from, task_.n + 1, fft_.input(data, count), self.ahead);
      code_.pair(real_.bins(), false, fft_.input(data, count));
      fft_.run(nullptr, data, count, &to, 1, self.ahead);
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
        backward_(task.way == direction::backward),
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
        fft_(make_line_fft(on, how, task.way, 1)),
        real_(task, 1, on.host.is_long_line(task.n) ? 0 : task.n / 2) {
    if (on.host.is_long_line(task.n)) roots_.emplace(on.code, 2 * task.n);
  }

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override {
    if (task_.way == direction::forward) {
      fft_->run(self, from, to, count, scratch);
      for (std::int64_t i = 0; i < count; ++i) to_bins(self, to.line(i));
    } else {
      for (std::int64_t i = 0; i < count; ++i) from_bins(self, from.line(i), to.line(i));
      fft_->run(self, to.read_only(), to, count, scratch);
    }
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
    pair(self, line.read_only(), line);
  }

  void from_bins(worker& self, const lines<const T>& from, const lines<T>& to) const {
    const auto scale = static_cast<T>(task_.scale);
    const T zero = from.data[0], nyquist = from.data[task_.n * from.step];
    to.data[0] = (zero + nyquist) * scale;
    to.data[to.imaginary] = (zero - nyquist) * scale;
    pair(self, from, to);
  }

  void pair(worker& self, const lines<const T>& from, const lines<T>& to) const {
    if (!roots_) return on_.code.pair_line(real_.bins(), from, 1, task_.n / 2 + 1, to);
    const std::int64_t sign = task_.way == direction::forward ? 1 : -1;
    const double weight = task_.way == direction::forward ? -task_.scale / 2 : task_.scale;
    each_stretch(self, on_.threads, task_.n / 2,
                 [&](worker& runner, std::int64_t begin, std::int64_t end) {
                   pairing<T> bins = real_.bins();
                   bins.factors = roots_->line({sign * (begin + 1), sign, end - begin}, {0, weight},
                                               runner.tile.get<T>(root_maker<T>::room(stretch)));
                   on_.code.pair_line(bins, from, begin + 1, end + 1, to);
                 });
  }

  target<T> on_;
  line_task task_;
  std::unique_ptr<batch_fft<T>> fft_;
  real_step<T> real_;
  std::optional<root_maker<T>> roots_;  ///< For a long line, which keeps no factors.
};

}  // namespace

template <class T>
std::unique_ptr<batch_fft<T>> make_batch_fft(const target<T>& on, lane_use use, const recipe& how,
                                             const line_task& task) {
  if (how.method == method::one_strip) return std::make_unique<whole_lines<T>>(on, how, task);
  if (use == lane_use::across) return std::make_unique<across_lanes<T>>(on, how, task);
  if (task.real) return std::make_unique<real_lines<T>>(on, how, task);
  return make_line_fft(on, how, task.way, task.scale);
}

template std::unique_ptr<batch_fft<float>> make_batch_fft(const target<float>&, lane_use,
                                                          const recipe&, const line_task&);
template std::unique_ptr<batch_fft<double>> make_batch_fft(const target<double>&, lane_use,
                                                           const recipe&, const line_task&);

}  // namespace tilefft::cpu
