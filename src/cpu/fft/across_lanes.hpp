#pragma once

// A batch of real or complex lines with one line in each lane: load a tile, transform it, store it.

#include "cpu/fft/batch_fft.hpp"
#include "cpu/fft/lane_fft.hpp"
#include "cpu/fft/real.hpp"

namespace tilefft::cpu {

template <class T>
class across_lanes final : public batch_fft<T> {
 public:
  across_lanes(const target<T>& on, const recipe& recipe, const line_problem& problem)
      : code_(on.code),
        problem_(problem),
        fft_(on, recipe, problem.direction),
        real_(problem, problem.direction == direction::forward ? problem.scale : 1, 0,
              problem.n / 2 + 1) {}

  void run(worker& self, const lines<const T>& from, const lines<T>& to, std::int64_t count,
           T* /*scratch*/) const override {
    T* const data = self.tile.get<T>(code_.groups(count) * fft_.pitch());
    if (!problem_.real) {
      fft_.run(&from, data, count, &to, static_cast<T>(problem_.scale), self.ahead);
    } else if (problem_.direction == direction::forward) {
      fft_.run(&from, data, count, nullptr, 1, self.ahead);
      code_.pair(real_.bins(), true, fft_.output(data, count));
      code_.store(fft_.output(data, count), problem_.n + 1, 1, to, self.ahead);
    } else {
      code_.load(from, problem_.n + 1, fft_.input(data, count), self.ahead);
      code_.pair(real_.bins(), false, fft_.input(data, count));
      fft_.run(nullptr, data, count, &to, static_cast<T>(problem_.scale), self.ahead);
    }
  }

  [[nodiscard]] std::size_t table_bytes() const override {
    return fft_.table_bytes() + real_.table_bytes();
  }

 private:
  const kernels<T>& code_;
  line_problem problem_;
  lane_fft<T> fft_;
  real_factors<T> real_;
};

}  // namespace tilefft::cpu
