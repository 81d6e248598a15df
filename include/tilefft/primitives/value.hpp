#pragma once

// How the primitives see users' types and lambdas. Nothing here is for users.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <tilefft/primitives/tuple.hpp>

namespace tilefft::detail::primitives {

/// How many scalars a value holds. Too many, unless it is an element or a tuple of values.
inline constexpr int most_scalars = 16;
template <class T>
inline constexpr int scalars_in = !element<T>    ? most_scalars + 1
                                  : two_parts<T> ? 2
                                                 : 1;
template <class... Members>
inline constexpr int scalars_in<tuple<Members...>> = (scalars_in<Members> + ...);

/// A value's type as plain data. It has no padding, so its bytes can be part of a key.
struct layout {
  std::array<scalar_type, most_scalars + 1> types{};  ///< With room for the flag of a scan by key.
  std::array<std::uint8_t, most_scalars + 1> offsets{};
  std::uint16_t scalars = 0, bytes = 0, alignment = 0;

  void add(scalar_type type, std::size_t offset) {
    types[scalars] = type;
    offsets[scalars++] = static_cast<std::uint8_t>(offset);
  }
};

/// The same shape as `value`, with each element replaced by what `function` gives for it and for
/// the like elements of `others`.
template <class Function, class T, class... Others>
constexpr auto map_elements(const Function& function, const T& value, const Others&... others) {
  if constexpr (number<T>) {
    return function(value, others...);
  } else {
    return map_members([&](const auto&... members) { return map_elements(function, members...); },
                       value, others...);
  }
}

template <class T>
layout layout_of() {
  static_assert(
      scalars_in<T> <= most_scalars,
      "a primitive's arrays hold element types, or tilefft::tuple of them with at most 16 scalars");
  layout result{.bytes = sizeof(T), .alignment = alignof(T)};
  const T sample{};
  map_elements(
      [&]<class Element>(const Element& part) {
        constexpr element_type type = element_type_of<Element>();
        const auto offset =
            reinterpret_cast<const char*>(&part) - reinterpret_cast<const char*>(&sample);
        result.add(type.scalar, offset);
        if (type.is_complex) result.add(type.scalar, offset + size_of(type.scalar));
        return 0;
      },
      sample);
  return result;
}

/// tilefft::cast, for tuples too.
template <class To, class From>
constexpr auto converted(const From& value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else {
    return map_elements(
        []<class Element>(const Element&, const auto& part) { return cast<Element>(part); }, To{},
        value);
  }
}

/// The bits of a plain or traced scalar.
template <class T>
auto unsigned_bits(const T& value) {
  constexpr std::size_t bytes = sizeof(plain_t<T>);
  using bits =
      std::tuple_element_t<std::countr_zero(bytes),
                           std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;
  if constexpr (any_traced<T>) {
    return traced<bits>(
        {}, {recording::kernel().reinterpret(value.ids().re, element_type_of<bits>().scalar)});
  } else {
    return std::bit_cast<bits>(value);
  }
}

/// What a lambda did to its arguments, as plain data. A kernel replays it wherever it calls the
/// lambda. It is also the kernel's key, since it holds all that the lambda captured.
class tape final : public trace {
 public:
  enum class instruction_kind : std::uint16_t {
    input,
    integer,
    real,
    boolean,
    convert,
    reinterpret,
    apply
  };

  /// It has no padding.
  struct step {
    instruction_kind kind;
    scalar_type type{};
    operation what{};
    std::array<value_id, 3> operands{};
    std::int64_t number = 0;  ///< A real keeps the bits of its double here.
  };

  /// The next scalar of the arguments.
  value_id input() { return add({instruction_kind::input}); }
  value_id integer(std::int64_t number, scalar_type type) override {
    return add({.kind = instruction_kind::integer, .type = type, .number = number});
  }
  value_id real(double number, scalar_type type) override {
    return add({.kind = instruction_kind::real,
                .type = type,
                .number = std::bit_cast<std::int64_t>(number)});
  }
  value_id boolean(bool truth) override {
    return add({.kind = instruction_kind::boolean, .number = truth ? 1 : 0});
  }
  value_id convert(value_id from, scalar_type type) override {
    return add({instruction_kind::convert, type, {}, {from}});
  }
  value_id reinterpret(value_id from, scalar_type type) override {
    return add({instruction_kind::reinterpret, type, {}, {from}});
  }
  value_id apply(operation what, value_id a, value_id b, value_id c) override {
    return add({instruction_kind::apply, {}, what, {a, b, c}});
  }

  std::vector<step> steps;
  std::vector<value_id> results;

 private:
  value_id add(const step& next) {
    steps.push_back(next);
    return static_cast<value_id>(steps.size() - 1);
  }
};

/// Records one call of `function`, whose result is converted to Result.
template <class Result, class... Arguments, class Function>
tape tape_of(const Function& function) {
  tape recorded;
  const recording scope(recorded);
  const auto input = [&]<class Element>(const Element&) {
    return traced<Element>({}, {recorded.input(), two_parts<Element> ? recorded.input() : 0});
  };
  const auto output = [&]<class Element>(const Element&, const auto& part) {
    const element_ids ids = as_traced<Element>(part).ids();
    recorded.results.push_back(ids.re);
    if (two_parts<Element>) recorded.results.push_back(ids.im);
    return 0;
  };
  // Braces, so that the arguments are made in order.
  const std::tuple<decltype(map_elements(input, Arguments{}))...> arguments{
      map_elements(input, Arguments{})...};
  map_elements(output, Result{}, std::apply(function, arguments));
  return recorded;
}

}  // namespace tilefft::detail::primitives
