#pragma once

/// \file
/// Functions that take plain and traced values alike, so that one lambda serves every device.
/// Each means what the function of that name in the standard library does.

#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>

#include <tilefft/kernel/operators.hpp>

namespace tilefft {
namespace detail {

/// As in <cmath>: float if every argument is, else double.
template <class... T>
using floating_t = std::conditional_t<(std::is_same_v<plain_t<T>, float> && ...), float, double>;

template <class Plain, real_number... T>
auto evaluate(operation what, Plain on_cpu, const T&... arguments) {
  using type = floating_t<T...>;
  if constexpr (any_traced<T...>) {
    return record<type>(what, as_traced<type>(arguments)...);
  } else {
    return on_cpu(static_cast<type>(arguments)...);
  }
}

}  // namespace detail

/// `condition ? if_true : if_false`, except that both values are computed.
template <detail::real_number Condition, detail::number A, detail::number B>
constexpr auto select(const Condition& condition, const A& if_true, const B& if_false) {
  using type = std::common_type_t<detail::plain_t<A>, detail::plain_t<B>>;
  if constexpr (!detail::any_traced<Condition, A, B>) {
    return cast<bool>(condition) ? cast<type>(if_true) : cast<type>(if_false);
  } else if constexpr (std::is_same_v<type, bool>) {
    return detail::as_traced<bool>(condition && if_true) || (!condition && if_false);
  } else if constexpr (detail::two_parts<type>) {
    const auto a = detail::as_traced<type>(if_true);
    const auto b = detail::as_traced<type>(if_false);
    return detail::from_parts<type>(select(condition, a.real(), b.real()),
                                    select(condition, a.imag(), b.imag()));
  } else if constexpr (!detail::real_number<type>) {
    return cast<type>(select(condition, cast<float>(if_true), cast<float>(if_false)));
  } else {
    return detail::record<type>(detail::operation::select, detail::as_traced<bool>(condition),
                                detail::as_traced<type>(if_true),
                                detail::as_traced<type>(if_false));
  }
}

/// As std::min and std::max, these return `a` if either value is NaN.
template <detail::real_number A, detail::real_number B>
constexpr auto min(const A& a, const B& b) {
  return select(b < a, b, a);
}

template <detail::real_number A, detail::real_number B>
constexpr auto max(const A& a, const B& b) {
  return select(a < b, b, a);
}

/// x, limited to the range from low to high.
template <detail::real_number T, detail::real_number Low, detail::real_number High>
constexpr auto clamp(const T& x, const Low& low, const High& high) {
  return min(max(x, low), high);
}

template <detail::real_number T>
auto abs(const T& x) {
  using type = detail::promoted_t<T>;
  if constexpr (std::is_unsigned_v<type>) {
    return +x;
  } else if constexpr (detail::any_traced<T>) {
    return detail::record<type>(detail::operation::abs, +x);
  } else {
    return std::abs(+x);
  }
}

template <detail::real_number T>
auto sqrt(const T& x) {
  const auto on_cpu = [](auto v) { return std::sqrt(v); };
  return detail::evaluate(detail::operation::sqrt, on_cpu, x);
}

template <detail::real_number T>
auto exp(const T& x) {
  const auto on_cpu = [](auto v) { return std::exp(v); };
  return detail::evaluate(detail::operation::exp, on_cpu, x);
}

template <detail::real_number T>
auto log(const T& x) {
  const auto on_cpu = [](auto v) { return std::log(v); };
  return detail::evaluate(detail::operation::log, on_cpu, x);
}

template <detail::real_number T>
auto log10(const T& x) {
  const auto on_cpu = [](auto v) { return std::log10(v); };
  return detail::evaluate(detail::operation::log10, on_cpu, x);
}

template <detail::real_number T>
auto sin(const T& x) {
  const auto on_cpu = [](auto v) { return std::sin(v); };
  return detail::evaluate(detail::operation::sin, on_cpu, x);
}

template <detail::real_number T>
auto cos(const T& x) {
  const auto on_cpu = [](auto v) { return std::cos(v); };
  return detail::evaluate(detail::operation::cos, on_cpu, x);
}

template <detail::real_number T>
auto floor(const T& x) {
  const auto on_cpu = [](auto v) { return std::floor(v); };
  return detail::evaluate(detail::operation::floor, on_cpu, x);
}

template <detail::real_number T>
auto ceil(const T& x) {
  return -floor(-cast<detail::floating_t<T>>(x));
}

template <detail::real_number A, detail::real_number B>
auto pow(const A& base, const B& exponent) {
  const auto on_cpu = [](auto u, auto v) { return std::pow(u, v); };
  return detail::evaluate(detail::operation::pow, on_cpu, base, exponent);
}

template <detail::real_number A, detail::real_number B>
auto atan2(const A& y, const B& x) {
  const auto on_cpu = [](auto u, auto v) { return std::atan2(u, v); };
  return detail::evaluate(detail::operation::atan2, on_cpu, y, x);
}

/// re + i im, in float if both parts are, else in double.
template <detail::real_number Re, detail::real_number Im>
constexpr auto make_complex(const Re& re, const Im& im) {
  using part = detail::floating_t<Re, Im>;
  using held = std::conditional_t<detail::any_traced<Re, Im>, traced<part>, part>;
  return detail::from_parts<std::complex<part>, held>(cast<part>(re), cast<part>(im));
}

/// The complex number with this magnitude and phase.
template <detail::real_number Radius, detail::real_number Angle>
auto polar(const Radius& radius, const Angle& angle) {
  return make_complex(radius * cos(angle), radius * sin(angle));
}

template <detail::complex_number T>
constexpr auto conj(const T& z) {
  return make_complex(z.real(), -z.imag());
}

/// The squared magnitude.
template <detail::complex_number T>
constexpr auto norm(const T& z) {
  return z.real() * z.real() + z.imag() * z.imag();
}

namespace detail {

/// A complex value, scaled by a power of two so that products of such values neither overflow nor
/// underflow. It takes selections and no branch, so a loop over it can be vectorised.
template <complex_number T>
struct moderated {
  using real = typename plain_t<T>::value_type;

  explicit moderated(const T& z) {
    constexpr bool is_float = std::is_same_v<real, float>;
    const auto limit = static_cast<real>(is_float ? 0x1p50 : 0x1p500);
    const auto up = static_cast<real>(is_float ? 0x1p50 : 0x1p300);
    const auto down = static_cast<real>(is_float ? 0x1p-35 : 0x1p-300);
    const real infinity = std::numeric_limits<real>::infinity();
    const auto re = tilefft::abs(z.real()), im = tilefft::abs(z.imag());
    const auto larger = tilefft::max(re, im);
    const auto is_huge = larger > limit, is_tiny = larger < 1 / limit;
    root = tilefft::select(is_huge, down, tilefft::select(is_tiny, up, real{1}));
    inverse_root = tilefft::select(is_huge, 1 / down, tilefft::select(is_tiny, 1 / up, real{1}));
    value = z * (root * root);
    is_infinite = re == infinity || im == infinity;
  }

  T value;  ///< z * root^2.
  part_t<T> root, inverse_root;
  std::conditional_t<any_traced<T>, traced<bool>, bool> is_infinite;
};

}  // namespace detail

/// The magnitude. As with std::abs, it overflows or underflows only where the result does.
template <detail::complex_number T>
auto abs(const T& z) {
  const detail::moderated<T> x(z);
  return select(x.is_infinite, std::numeric_limits<typename decltype(x)::real>::infinity(),
                sqrt(tilefft::norm(x.value)) * (x.inverse_root * x.inverse_root));
}

/// a * conj(b) / |b|^2, with the range of std::complex's division.
template <class A, detail::complex_number B>
requires detail::any_traced<A, B>
auto operator/(const A& a, const B& b) {
  using type = detail::promoted_t<A, B>;
  const traced<type> dividend = detail::as_traced<type>(a), divisor = detail::as_traced<type>(b);
  const detail::moderated<traced<type>> x(dividend), y(divisor);
  const auto square = tilefft::norm(y.value), root = y.root * x.inverse_root;
  const auto quotient = x.value * tilefft::conj(y.value) / square * root * root;
  // These give an infinity for a divisor of 0, and 0 for a finite value over an infinite one.
  return select(square == 0, dividend / divisor.real(),
                select(y.is_infinite, dividend * typename type::value_type{0}, quotient));
}

/// The phase, in radians.
template <detail::complex_number T>
auto arg(const T& z) {
  return atan2(z.imag(), z.real());
}

template <detail::complex_number T>
auto exp(const T& z) {
  return polar(exp(z.real()), z.imag());
}

}  // namespace tilefft
