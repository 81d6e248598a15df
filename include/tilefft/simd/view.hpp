#pragma once

#include <string>
#include <type_traits>
#include <utility>

#include <tilefft/error.hpp>
#include <tilefft/simd/lanes.hpp>

namespace tilefft {

/// Size lanes of a simd V, Stride apart, to read or to assign. It refers to the simd.
template <class V, int Size, int Stride>
class simd_view {
 public:
  using value_type = typename V::value_type;
  using simd_type = simd<value_type, Size>;
  static constexpr int size = Size;

  /// See select.
  simd_view(V& whole, int first) : whole_(whole), first_(first) {}
  simd_view(const simd_view&) = default;

  [[nodiscard]] simd_type read() const {
    const V& whole = whole_;
    return detail::parts::generate<simd_type>([&](int i) { return whole[first_ + i * Stride]; });
  }
  operator simd_type() const { return read(); }

  /// Takes a simd, a view or a single value. All of it is read before any lane is written.
  template <class From>
  simd_view& operator=(const From& from) {
    const simd_type values = detail::as_simd<simd_type>(from);
    const V before = whole_;
    whole_ = detail::parts::generate<V>([&](int lane) {
      const int place = lane - first_;
      const bool is_seen = place >= 0 && place % Stride == 0 && place / Stride < Size;
      return is_seen ? values[place / Stride] : before[lane];
    });
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  simd_view& operator=(const simd_view& from) { return *this = from.read(); }

  decltype(auto) operator[](int lane) const { return whole_[first_ + lane * Stride]; }

  /// A view of this view: see select.
  template <int Fewer, int Step>
  [[nodiscard]] auto part(int first) const {
    return simd_view<V, Fewer, Step * Stride>(whole_, first_ + first * Stride);
  }

 private:
  V& whole_;
  int first_;
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_first_lane(int first, int highest) {
  throw invalid_configuration("select starts at lane " + std::to_string(first) +
                              ", but can start only from 0 to " + std::to_string(highest));
}

}  // namespace detail

/// The lanes first, first + Stride, ... of a simd or a view, Size in all. That is a view where the
/// simd can be written, and a copy where it is const or a temporary.
template <int Size, int Stride = 1, class V, class Lane = int>
requires detail::simd_like<std::remove_cvref_t<V>>
auto select(V&& whole, Lane first = 0) {
  using source = std::remove_cvref_t<V>;
  constexpr int highest = source::size - 1 - (Size - 1) * Stride;
  static_assert(Size > 0 && Stride > 0, "select needs a size and a stride of at least 1");
  static_assert(highest >= 0, "select reaches past the last lane");
  static_assert(std::is_integral_v<Lane>,
                "the first lane of select must be a plain integer, not one that a kernel computes");
  if (std::cmp_less(first, 0) || std::cmp_greater(first, highest)) {
    detail::refuse_first_lane(first, highest);
  }
  if constexpr (!detail::is_simd<source>) {
    return whole.template part<Size, Stride>(first);
  } else if constexpr (std::is_same_v<V, source&>) {
    return simd_view<source, Size, Stride>(whole, first);
  } else {
    return simd_view<const source, Size, Stride>(whole, first).read();
  }
}

}  // namespace tilefft
