#include "cpu/io/root_maker.hpp"

#include "math/factor.hpp"

namespace tilefft::cpu {

template <class T>
template <class Change>
void root_maker<T>::each(const series& exponents, math::complex<T>* to,
                         const Change& change) const {
  const auto reduced = [&](std::int64_t e) { return e % order_ + (e % order_ < 0 ? order_ : 0); };
  const std::int64_t stride = reduced(exponents.stride);
  for (std::int64_t i = 0, e = reduced(exponents.first); i < exponents.count; ++i) {
    const math::complex<double> w = change(roots_.at<double>(e));
    to[i] = {static_cast<T>(w.re), static_cast<T>(w.im)};
    e += e + stride < order_ ? stride : stride - order_;
  }
}

template <class T>
const math::complex<T>* root_maker<T>::line(const series& exponents, math::complex<double> weight,
                                            T* to) const {
  return matrix({exponents.first, math::multiply_mod(exponents.stride, root_row_length, order_),
                 math::ceil_div(exponents.count, root_row_length)},
                {0, exponents.stride, root_row_length}, weight, to);
}

template <class T>
const math::complex<T>* root_maker<T>::matrix(const series& rows, const series& columns,
                                              math::complex<double> weight, T* to) const {
  auto* const result = reinterpret_cast<math::complex<T>*>(to);
  math::complex<T>* const row = result + rows.count * columns.count;
  math::complex<T>* const column = row + columns.count;
  each(columns, row, [&](math::complex<double> w) { return w * weight; });
  each(rows, column, [](math::complex<double> w) { return w; });
  code_.copy_packs({&row->re, &row->im, 2, 0}, {to, to + 1, 2, 2 * columns.count}, columns.count,
                   rows.count, {.factors = column, .factor_stride = 0, .factor_distance = 1});
  return result;
}

template <class T>
std::vector<math::complex<T>> root_maker<T>::table(const series& exponents,
                                                   math::complex<double> weight) const {
  std::vector<math::complex<T>> values(exponents.count);
  each(exponents, values.data(), [=](math::complex<double> w) { return w * weight; });
  return values;
}

template class root_maker<float>;
template class root_maker<double>;

}  // namespace tilefft::cpu
