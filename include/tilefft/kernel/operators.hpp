#pragma once

// C++'s operators on traced values. Each gives the type that it would give on plain values.

#include <complex>
#include <type_traits>

#include <tilefft/kernel/traced.hpp>

namespace tilefft {
namespace detail {

template <class... T>
concept traced_reals = any_traced<T...> &&(real_number<T>&&...);
template <class... T>
concept traced_integers = any_traced<T...> &&(std::is_integral_v<plain_t<T>>&&...);

/// The type of C++'s usual arithmetic conversions.
template <class A, class B = A>
using promoted_t = decltype(plain_t<A>() + plain_t<B>());

template <class A, class B>
auto arithmetic(operation what, const A& a, const B& b) {
  using type = promoted_t<A, B>;
  return record<type>(what, as_traced<type>(a), as_traced<type>(b));
}

template <class Type, class A, class B>
traced<bool> predicate(operation what, const A& a, const B& b) {
  return record<bool>(what, as_traced<Type>(a), as_traced<Type>(b));
}

}  // namespace detail

template <class A, class B>
requires detail::any_traced<A, B>
auto operator+(const A& a, const B& b) {
  using type = detail::promoted_t<A, B>;
  if constexpr (detail::traced_reals<A, B>) {
    return detail::arithmetic(detail::operation::add, a, b);
  } else {
    const auto x = detail::as_traced<type>(a);
    const auto y = detail::as_traced<type>(b);
    return detail::from_parts<type>(x.real() + y.real(), x.imag() + y.imag());
  }
}

template <class A, class B>
requires detail::any_traced<A, B>
auto operator-(const A& a, const B& b) {
  if constexpr (detail::traced_reals<A, B>) {
    return detail::arithmetic(detail::operation::subtract, a, b);
  } else {
    return a + -b;
  }
}

template <class A, class B>
requires detail::any_traced<A, B>
auto operator*(const A& a, const B& b) {
  using type = detail::promoted_t<A, B>;
  if constexpr (detail::traced_reals<A, B>) {
    return detail::arithmetic(detail::operation::multiply, a, b);
  } else if constexpr (detail::real_number<A>) {
    return b * a;
  } else if constexpr (const auto x = detail::as_traced<type>(a); detail::real_number<B>) {
    return detail::from_parts<type>(x.real() * b, x.imag() * b);
  } else {
    return detail::from_parts<type>(x.real() * b.real() - x.imag() * b.imag(),
                                    x.real() * b.imag() + x.imag() * b.real());
  }
}

// Division by a complex value is in math.hpp.
template <class A, detail::real_number B>
requires detail::any_traced<A, B>
auto operator/(const A& a, const B& b) {
  using type = detail::promoted_t<A, B>;
  if constexpr (detail::traced_reals<A, B>) {
    return detail::arithmetic(detail::operation::divide, a, b);
  } else {
    const auto x = detail::as_traced<type>(a);
    return detail::from_parts<type>(x.real() / b, x.imag() / b);
  }
}

template <class A, class B>
requires detail::traced_integers<A, B>
auto operator%(const A& a, const B& b) {
  return detail::arithmetic(detail::operation::remainder, a, b);
}

template <class A, class B>
requires detail::traced_integers<A, B>
auto operator&(const A& a, const B& b) {
  return detail::arithmetic(detail::operation::bit_and, a, b);
}

template <class A, class B>
requires detail::traced_integers<A, B>
auto operator|(const A& a, const B& b) {
  return detail::arithmetic(detail::operation::bit_or, a, b);
}

template <class A, class B>
requires detail::traced_integers<A, B>
auto operator^(const A& a, const B& b) {
  return detail::arithmetic(detail::operation::bit_xor, a, b);
}

// A shift has the promoted type of its left operand alone.
template <class A, class B>
requires detail::traced_integers<A, B>
auto operator<<(const A& a, const B& b) {
  return detail::arithmetic(detail::operation::shift_left, a, cast<detail::promoted_t<A>>(b));
}

template <class A, class B>
requires detail::traced_integers<A, B>
auto operator>>(const A& a, const B& b) {
  return detail::arithmetic(detail::operation::shift_right, a, cast<detail::promoted_t<A>>(b));
}

template <class T>
auto operator+(const traced<T>& a) {
  return cast<detail::promoted_t<T>>(a);
}

template <class T>
auto operator-(const traced<T>& a) {
  if constexpr (detail::complex_number<T>) {
    return detail::from_parts<T>(-a.real(), -a.imag());
  } else {
    return detail::record<detail::promoted_t<T>>(detail::operation::negate, +a);
  }
}

template <std::integral T>
auto operator~(const traced<T>& a) {
  return a ^ ~detail::promoted_t<T>();
}

template <detail::real_number T>
traced<bool> operator!(const traced<T>& a) {
  return detail::record<bool>(detail::operation::logical_not, cast<bool>(a));
}

// Unlike C++'s own, && and || evaluate both sides.
template <class A, class B>
requires detail::traced_reals<A, B>
auto operator&&(const A& a, const B& b) {
  return detail::predicate<bool>(detail::operation::logical_and, a, b);
}

template <class A, class B>
requires detail::traced_reals<A, B>
auto operator||(const A& a, const B& b) {
  return detail::predicate<bool>(detail::operation::logical_or, a, b);
}

template <class A, class B>
requires detail::traced_reals<A, B>
auto operator<(const A& a, const B& b) {
  return detail::predicate<detail::promoted_t<A, B>>(detail::operation::less, a, b);
}

template <class A, class B>
requires detail::traced_reals<A, B>
auto operator<=(const A& a, const B& b) {
  return detail::predicate<detail::promoted_t<A, B>>(detail::operation::less_equal, a, b);
}

template <class A, class B>
requires detail::traced_reals<A, B>
auto operator>(const A& a, const B& b) { return b < a; }

template <class A, class B>
requires detail::traced_reals<A, B>
auto operator>=(const A& a, const B& b) { return b <= a; }

template <class A, class B>
requires detail::any_traced<A, B>
auto operator==(const A& a, const B& b) {
  using type = detail::promoted_t<A, B>;
  if constexpr (detail::traced_reals<A, B>) {
    return detail::predicate<type>(detail::operation::equal, a, b);
  } else {
    const auto x = detail::as_traced<type>(a);
    const auto y = detail::as_traced<type>(b);
    return x.real() == y.real() && x.imag() == y.imag();
  }
}

template <class A, class B>
requires detail::any_traced<A, B>
auto operator!=(const A& a, const B& b) { return !(a == b); }

template <class T, detail::number B>
traced<T>& operator+=(traced<T>& a, const B& b) {
  return a = cast<T>(a + b);
}

template <class T, detail::number B>
traced<T>& operator-=(traced<T>& a, const B& b) {
  return a = cast<T>(a - b);
}

template <class T, detail::number B>
traced<T>& operator*=(traced<T>& a, const B& b) {
  return a = cast<T>(a * b);
}

template <class T, detail::number B>
traced<T>& operator/=(traced<T>& a, const B& b) {
  return a = cast<T>(a / b);
}

}  // namespace tilefft
