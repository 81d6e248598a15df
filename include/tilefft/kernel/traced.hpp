#pragma once

/// \file
/// Values that record what is done to them, so that ordinary C++ becomes a GPU kernel.

#include <complex>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <tilefft/element.hpp>
#include <tilefft/kernel/trace.hpp>

namespace tilefft {

template <class T>
class traced;

namespace detail {

/// Makes `kernel` the one that this thread's traced values record into, while it lives.
class recording {
 public:
  explicit recording(trace& kernel) : outer_(std::exchange(current_, &kernel)) {}
  recording(const recording&) = delete;
  recording& operator=(const recording&) = delete;
  ~recording() { current_ = outer_; }

  static trace& kernel() { return *current_; }

 private:
  static inline thread_local trace* current_ = nullptr;
  trace* outer_;
};

template <class T>
struct untraced {
  using type = T;
};
template <class T>
struct untraced<traced<T>> {
  using type = T;
};
/// The type that a value has on the CPU.
template <class T>
using plain_t = typename untraced<T>::type;

// Each of these holds for a plain type and for its traced form.
template <class T>
concept number = element<plain_t<T>> || std::is_same_v < plain_t<T>,
bool > ;
template <class T>
concept real_number = number<T> && std::is_arithmetic_v<plain_t<T>>;
template <class T>
concept complex_number = is_std_complex<plain_t<T>>;
template <class T>
concept two_parts = complex_number<T> || is_one_of<plain_t<T>, complex_half, complex_bfloat16>;

template <class... T>
concept any_traced = (number<T> && ...) && (!std::is_same_v<T, plain_t<T>> || ...);

/// The real and imaginary parts of a plain or traced element.
template <two_parts T>
constexpr auto parts_of(const T& z) {
  if constexpr (is_one_of<T, complex_half, complex_bfloat16>) {
    return std::pair(z.re, z.im);
  } else {
    return std::pair(z.real(), z.imag());
  }
}

template <two_parts T>
using part_t = decltype(parts_of(std::declval<T>()).first);

template <class T>
element_ids record_constant(T value) {
  trace& kernel = recording::kernel();
  if constexpr (two_parts<T>) {
    const auto [re, im] = parts_of(value);
    return {record_constant(re).re, record_constant(im).re};
  } else if constexpr (std::is_same_v<T, bool>) {
    return {kernel.boolean(value)};
  } else if constexpr (std::is_integral_v<T>) {
    return {kernel.integer(static_cast<std::int64_t>(value), element_type_of<T>().scalar)};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {kernel.real(value, element_type_of<T>().scalar)};
  } else {
    const value_id wide = record_constant(static_cast<float>(value)).re;
    return {kernel.convert(wide, element_type_of<T>().scalar)};
  }
}

/// Records one operation. The caller has converted the operands to one type.
template <class Result, class A, class B = A, class C = A>
traced<Result> record(operation what, const traced<A>& a, const traced<B>& b = traced<B>({}, {}),
                      const traced<C>& c = traced<C>({}, {})) {
  return {{}, {recording::kernel().apply(what, a.ids().re, b.ids().re, c.ids().re)}};
}

/// Marks the constructor of a traced value that the kernel already holds.
struct recorded {};

}  // namespace detail

/// Converts a plain or traced value to the element type To, or to bool, as static_cast does.
/// A real value also converts to a complex one, but not the reverse.
template <class To, detail::number From>
constexpr auto cast(const From& value);

/// A value of type T inside a GPU kernel. Its operators and the functions of kernel/math.hpp
/// follow C++'s rules for T, but record the work instead of doing it.
template <class T>
class traced {
 public:
  using value_type = T;

  traced(T constant = T{}) : ids_(detail::record_constant(constant)) {}
  template <class From>
  requires std::is_convertible_v<From, T> traced(const traced<From>& other)
      : traced(cast<T>(other)) {}
  traced(detail::recorded /*tag*/, detail::element_ids ids) : ids_(ids) {}

  [[nodiscard]] auto real() const requires detail::two_parts<T> { return part(ids_.re); }
  [[nodiscard]] auto imag() const requires detail::two_parts<T> { return part(ids_.im); }

  explicit operator bool() const {
    static_assert(sizeof(T) == 0,
                  "a traced value is not known until the kernel runs, so if, ?: and loops cannot "
                  "test it: use tilefft::select(condition, if_true, if_false)");
    return false;
  }

  [[nodiscard]] detail::element_ids ids() const { return ids_; }

 private:
  static auto part(detail::value_id id) { return traced<detail::part_t<T>>({}, {id}); }

  detail::element_ids ids_;
};

namespace detail {

/// A plain or traced element of type T from its two parts.
template <class T, class Part>
constexpr auto from_parts(const Part& re, const Part& im) {
  if constexpr (any_traced<Part>) {
    return traced<T>({}, {re.ids().re, im.ids().re});
  } else {
    return T{re, im};
  }
}

/// A plain or traced value as a traced T.
template <class T, number From>
traced<T> as_traced(const From& value) {
  return cast<T>(value);
}

}  // namespace detail

template <class To, detail::number From>
constexpr auto cast(const From& value) {
  using detail::operation;
  using from = detail::plain_t<From>;
  static_assert(detail::number<To> && !detail::any_traced<To>, "cast to an element type or bool");
  static_assert(detail::two_parts<To> || !detail::two_parts<from>,
                "a complex value has no cast to a real one: use real(), imag(), abs or norm");
  // half and bfloat16 convert only to and from float.
  constexpr bool through_float = !(std::is_arithmetic_v<from> && std::is_arithmetic_v<To>)&&  //
                                 !detail::is_one_of<float, from, To>;

  if constexpr (std::is_same_v<from, To>) {
    return value;
  } else if constexpr (detail::two_parts<from>) {
    const auto [re, im] = detail::parts_of(value);
    return detail::from_parts<To>(cast<detail::part_t<To>>(re), cast<detail::part_t<To>>(im));
  } else if constexpr (detail::two_parts<To>) {
    auto re = cast<detail::part_t<To>>(value);
    return detail::from_parts<To>(re, decltype(re){});
  } else if constexpr (through_float) {
    return cast<To>(cast<float>(value));
  } else if constexpr (!detail::any_traced<From>) {
    return static_cast<To>(value);
  } else if constexpr (std::is_same_v<from, bool>) {
    return detail::record<To>(operation::select, value, traced<To>(1), traced<To>(0));
  } else if constexpr (std::is_same_v<To, bool>) {
    return detail::record<bool>(operation::logical_not,
                                detail::record<bool>(operation::equal, value, From(0)));
  } else {
    return traced<To>(
        {}, {detail::recording::kernel().convert(value.ids().re, element_type_of<To>().scalar)});
  }
}

}  // namespace tilefft
