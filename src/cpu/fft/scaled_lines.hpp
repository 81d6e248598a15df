#pragma once

// Contiguous complex lines whose scale is folded into the tables of their transform.

#include <algorithm>
#include <memory>

#include "cpu/fft/line_fft.hpp"
#include "cpu/fft/underflow_guard.hpp"

namespace tilefft::cpu {

template <class T>
class scaled_lines final : public batch_fft<T> {
 public:
  scaled_lines(const target<T>& on, const recipe& recipe, const line_problem& problem)
      : n_(problem.n),
        fft_(make_line_fft(on, recipe, problem.direction, problem.scale)),
        guard_(problem.n, problem.n, problem.scale) {}

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* scratch) const override {
    guard_.run(from, to, count,
               [&](const lines<const T>& in, const lines<T>& out, std::int64_t some, T gain) {
                 if (gain == 1) return fft_->run(self, in, out, some, scratch);
                 std::transform(in.data, in.data + 2 * n_, out.data, [=](T x) { return x * gain; });
                 fft_->run(self, out.read_only(), out, 1, scratch);
               });
  }

  [[nodiscard]] std::size_t table_bytes() const override { return fft_->table_bytes(); }

 private:
  std::int64_t n_;
  std::unique_ptr<batch_fft<T>> fft_;
  underflow_guard<T> guard_;
};

}  // namespace tilefft::cpu
