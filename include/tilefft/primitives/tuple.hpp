#pragma once

#include <tuple>

#include <tilefft/kernel/math.hpp>

namespace tilefft {

/// Two to four values as one. Unlike std::tuple it is trivially copyable, so a buffer can hold it.
template <class... Members>
struct tuple;

template <class A, class B>
struct tuple<A, B> {
  A first;
  B second;

  friend bool operator==(const tuple&, const tuple&) = default;
};

template <class A, class B, class C>
struct tuple<A, B, C> {
  A first;
  B second;
  C third;

  friend bool operator==(const tuple&, const tuple&) = default;
};

template <class A, class B, class C, class D>
struct tuple<A, B, C, D> {
  A first;
  B second;
  C third;
  D fourth;

  friend bool operator==(const tuple&, const tuple&) = default;
};

template <class... Members>
tuple(Members...) -> tuple<Members...>;

namespace detail {

template <std::size_t I, class... Members>
constexpr const auto& member(const tuple<Members...>& whole) {
  if constexpr (I == 0) {
    return whole.first;
  } else if constexpr (I == 1) {
    return whole.second;
  } else if constexpr (I == 2) {
    return whole.third;
  } else {
    return whole.fourth;
  }
}

/// The tuple of what `function` gives for each member, in order, and the like members of `others`.
template <class Function, class... Members, class... Others>
constexpr auto map_members(Function function, const tuple<Members...>& whole,
                           const Others&... others) {
  const auto one = [&](auto i) { return function(member<i()>(whole), member<i()>(others)...); };
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return tuple{one(std::integral_constant<std::size_t, I>())...};
  }
  (std::index_sequence_for<Members...>());
}

}  // namespace detail

/// Selects member by member.
template <detail::real_number Condition, class... A, class... B>
requires(sizeof...(A) == sizeof...(B)) constexpr auto select(const Condition& condition,
                                                             const tuple<A...>& if_true,
                                                             const tuple<B...>& if_false) {
  return detail::map_members([&](const auto& a, const auto& b) { return select(condition, a, b); },
                             if_true, if_false);
}

}  // namespace tilefft
