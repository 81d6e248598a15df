#include "cpu/fft/short_four_step.hpp"

#include <algorithm>

#include "cpu/fft/tables.hpp"
#include "math/factor.hpp"

namespace tilefft::cpu {

template <class T>
short_four_step<T>::short_four_step(const target<T>& on, const recipe& recipe, direction direction,
                                    double scale)
    : shape_{recipe.radices[0], recipe.radices[1], direction == direction::backward},
      first_(on.code.radix[shape_.rows].first_strips),
      last_(on.code.radix[shape_.columns].last_strips),
      both_(2 * shape_.rows == on.code.lanes ? on.code.radix[shape_.columns].both_strips : nullptr),
      middle_size_(2 * math::round_up(shape_.rows, on.code.lanes / 2) * shape_.columns),
      twiddles_(4 * shape_.rows * math::round_up(shape_.columns, on.code.lanes / 2)) {
  const std::int64_t lanes = on.code.lanes, width = lanes / 2;
  const auto roots = all_roots<T>(recipe.n, scale, shape_.backward);
  T* next = twiddles_.data();
  shape_.twiddles = next;
  for (std::int64_t column = 0; column < shape_.columns; column += width) {
    for (std::int64_t k = 0; k < shape_.rows; ++k, next += 2 * lanes) {
      for (std::int64_t i = 0; i < width; ++i) {
        const std::int64_t j = std::min(column, shape_.columns - width) + i;
        const auto [re, im] = roots[j * k];
        next[2 * i] = next[2 * i + 1] = re;
        next[lanes + 2 * i] = -im;
        next[lanes + 2 * i + 1] = im;
      }
    }
  }
}

template <class T>
void short_four_step<T>::run(worker& self, const lines<const T>& from, const lines<T>& to,
                             std::int64_t count, T* /*scratch*/) const {
  if (both_ != nullptr) return both_(shape_, from, count, to, self.ahead);
  T* const middle = self.tile.get<T>(count * middle_size_);
  first_(shape_, from, count, middle, self.ahead);
  last_(shape_, middle, count, to, self.ahead);
}

template class short_four_step<float>;
template class short_four_step<double>;

}  // namespace tilefft::cpu
