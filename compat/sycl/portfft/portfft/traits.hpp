#pragma once

#include <complex>

#include <portfft/enums.hpp>

namespace portfft {

template <class T>
struct get_real {
  using type = T;
};
template <class T>
struct get_real<std::complex<T>> {
  using type = T;
};

template <class T>
struct get_domain {
  static constexpr domain value = domain::REAL;
};
template <class T>
struct get_domain<std::complex<T>> {
  static constexpr domain value = domain::COMPLEX;
};

}  // namespace portfft
