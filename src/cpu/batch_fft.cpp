#include "cpu/batch_fft.hpp"

#include <algorithm>

#include "cpu/lane_fft.hpp"
#include "math/factor.hpp"
#include "math/roots.hpp"

namespace tilefft::cpu {
namespace {

/// The step between the transform Z of a real line's pairs and the line's own transform X:
///   X[k] = (Z[k] + conj Z[n - k]) / 2 - i w(k, 2n) (Z[k] - conj Z[n - k]) / 2,
///   Z[k] = (X[k] + conj X[n - k]) + i conj w(k, 2n) (X[k] - conj X[n - k]).
template <class T>
class real_step {
 public:
  explicit real_step(const line_task& task) {
    if (!task.real) return;
    const bool forward = task.way == direction::forward;
    const double weight = forward ? task.scale / 2 : task.scale;
    const math::root_table roots(2 * task.n);
    factors_.resize(task.n / 2 + 1);
    for (std::int64_t k = 0; k < std::ssize(factors_); ++k) {
      const math::complex<double> w = scaled(roots.at<double>(k), weight);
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
      : code_(on.code), task_(task), fft_(on.code, how, task.way), real_(task) {
    if (!task.real && how.radices.size() == 1) whole_rows_ = code_.radix[task.n].whole_rows;
  }

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* /*scratch*/) const override {
    // Whole groups only: in place, one that overlaps another would transform some lines twice.
    const std::int64_t done =
        whole_rows_ != nullptr && from.are_rows() && to.are_rows() ? count & -code_.lanes : 0;
    if (done > 0)
      whole_rows_(from, task_.way == direction::backward, static_cast<T>(task_.scale), to,
                  code_.groups(done), self.ahead);
    if (done < count)
      run_tile(self, from.at(from.data + done * from.distance), to.at(to.data + done * to.distance),
               count - done);
  }

  void run_tile(worker& self, const lines<const T>& from, const lines<T>& to,
                std::int64_t count) const {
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
  decltype(radix_kernels<T>::whole_rows) whole_rows_ = nullptr;
  real_step<T> real_;
};

template <class T>
class along_lines final : public batch_fft<T> {
 public:
  along_lines(const target<T>& on, const recipe& how, const line_task& task)
      : on_(on),
        task_(task),
        fft_(make_line_fft(on, how, task.way, task.real ? 1 : task.scale)),
        real_(task) {}

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override {
    const bool unpack = task_.real && task_.way == direction::backward;
    for (std::int64_t i = 0; unpack && i < count; ++i) {
      from_bins(self, from.data + i * from.distance, to.data + i * to.distance);
    }
    fft_->run(self, unpack ? to.read_only() : from, to, count, scratch);
    for (std::int64_t i = 0; task_.real && !unpack && i < count; ++i)
      to_bins(self, to.data + i * to.distance);
  }

  [[nodiscard]] std::int64_t scratch_size() const override { return fft_->scratch_size(); }
  [[nodiscard]] std::size_t table_bytes() const override {
    return fft_->table_bytes() + real_.table_bytes();
  }

 private:
  void to_bins(worker& self, T* line) const {
    const auto scale = static_cast<T>(task_.scale);
    const T even = line[0], odd = line[1];
    line[0] = (even + odd) * scale;
    line[2 * task_.n] = (even - odd) * scale;
    line[1] = line[2 * task_.n + 1] = 0;
    pair(self, line, line);
  }

  void from_bins(worker& self, const T* from, T* to) const {
    const auto scale = static_cast<T>(task_.scale);
    const T zero = from[0], nyquist = from[2 * task_.n];
    to[0] = (zero + nyquist) * scale;
    to[1] = (zero - nyquist) * scale;
    pair(self, from, to);
  }

  void pair(worker& self, const T* from, T* to) const {
    each_stretch(self, on_.threads, task_.n / 2, [&](std::int64_t begin, std::int64_t end) {
      on_.code.pair_line(real_.bins(), from, begin + 1, end + 1, to);
    });
  }

  target<T> on_;
  line_task task_;
  std::unique_ptr<line_fft<T>> fft_;
  real_step<T> real_;
};

}  // namespace

template <class T>
std::unique_ptr<batch_fft<T>> make_batch_fft(const target<T>& on, lane_use use, const recipe& how,
                                             const line_task& task) {
  if (use == lane_use::across) return std::make_unique<across_lanes<T>>(on, how, task);
  return std::make_unique<along_lines<T>>(on, how, task);
}

template std::unique_ptr<batch_fft<float>> make_batch_fft(const target<float>&, lane_use,
                                                          const recipe&, const line_task&);
template std::unique_ptr<batch_fft<double>> make_batch_fft(const target<double>&, lane_use,
                                                           const recipe&, const line_task&);

}  // namespace tilefft::cpu
