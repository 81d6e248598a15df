#pragma once

/// \file
/// Stable sorts. An output may be its own input; otherwise the input is left as it was.

#include <functional>
#include <limits>

#include <tilefft/primitives/call.hpp>
#include <tilefft/primitives/host/sort.hpp>

namespace tilefft {

/// The order of a radix sort. Among reals, -0 equals +0, and every NaN is greater than infinity.
struct radix_order {
  bool descending = false;
  /// Only bits from begin_bit up to end_bit count, of an unsigned integer that has the key's size
  /// and order: for a signed key, its bits with the highest one flipped. By default, all of them.
  int begin_bit = 0;
  std::optional<int> end_bit{};
};

namespace detail::primitives {

struct sort_work {
  operand keys_in, keys_out;
  std::optional<operand> values_in{}, values_out{};
  tape less{};
};

struct radix_sort_work : sort_work {
  radix_order order;
  tape digit;  ///< Of a key and a radix_digit.
};

TILEFFT_API event run(const call& given, const sort_work& work, const merge_sort_config& config);
TILEFFT_API event run(const call& given, const radix_sort_work& work,
                      const radix_sort_config& config);

/// A plain or traced key as an unsigned integer of the same order.
template <class T>
auto ordered_bits(const T& key) {
  using key_type = plain_t<T>;
  const auto bits = unsigned_bits(key);
  using word = plain_t<std::remove_const_t<decltype(bits)>>;
  constexpr word sign = word{1} << (8 * sizeof(word) - 1);
  if constexpr (std::is_integral_v<key_type>) {
    return cast<word>(bits ^ (std::is_signed_v<key_type> ? sign : word{0}));
  } else {
    constexpr auto infinity =
        std::bit_cast<word>(static_cast<key_type>(std::numeric_limits<float>::infinity()));
    const auto size = bits & (sign - 1);
    return cast<word>(select(size > infinity, std::numeric_limits<word>::max(),
                             select(bits < sign, sign + size, sign - size)));
  }
}

/// The shift, the mask, and the bits to flip.
using radix_digit = tuple<std::uint32_t, std::uint32_t, std::uint32_t>;

inline radix_digit digit_of_pass(const radix_order& order, int bits, int pass) {
  const int shift = order.begin_bit + bits * pass;
  const std::uint32_t mask = (1U << std::min(bits, *order.end_bit - shift)) - 1;
  return {static_cast<std::uint32_t>(shift), mask, order.descending ? mask : 0};
}

inline constexpr auto digit_of = [](const auto& key, const auto& digit) {
  return (cast<std::uint32_t>(ordered_bits(key) >> digit.first) & digit.second) ^ digit.third;
};

/// Calls sort(in, out, spare) on the CPU.
template <class Key, class Value, class Config, class Sort>
call sort_call(const queue& on, const primitive_options<Config>& options, const sort_work& work,
               Sort sort) {
  const std::size_t key_bytes =
      (static_cast<std::size_t>(work.keys_in.count) * sizeof(Key) + 63) / 64 * 64;
  const auto on_host = [&work, key_bytes, sort](std::byte* spare) {
    using records = host::records<Key, Value>;
    const auto of = [](const operand& keys, const std::optional<operand>& values) {
      return records{keys.data<Key>(), values ? values->data<Value>() : nullptr};
    };
    sort(of(work.keys_in, work.values_in), of(work.keys_out, work.values_out),
         records{reinterpret_cast<Key*>(spare), reinterpret_cast<Value*>(spare + key_bytes)});
  };
  return {on, options, on_host, key_bytes + (work.values_in ? work.values_in->bytes() : 0)};
}

template <class Key, class Value, class Less>
event merge_sort(const queue& on, sort_work work, const Less& less,
                 const primitive_options<merge_sort_config>& options) {
  work.less = tape_for<bool, Key, Key>(on, less);
  const auto sort = [&](auto... arrays) { host::merge_sort(arrays..., work.keys_in.count, less); };
  return run(sort_call<Key, Value>(on, options, work, sort), work, options.config);
}

template <class Key, class Value>
event radix_sort(const queue& on, sort_work arrays, radix_order order,
                 const primitive_options<radix_sort_config>& options) {
  static_assert(scalars_in<Key> == 1,
                "the keys of a radix sort are integers or reals; use merge_sort for others");
  constexpr int key_bits = 8 * sizeof(Key);
  order.end_bit = order.end_bit.value_or(key_bits);
  // The library refuses a range that this would have to clamp.
  const auto bits_from = [](int bit) {
    return bit < 64 ? ~std::uint64_t{0} << std::max(bit, 0) : 0;
  };
  using word = decltype(ordered_bits(Key()));
  const auto mask = static_cast<word>(bits_from(order.begin_bit) & ~bits_from(*order.end_bit));
  const auto less = [mask, flip = order.descending ? mask : word{0}](const auto& a, const auto& b) {
    return ((ordered_bits(a) & mask) ^ flip) < ((ordered_bits(b) & mask) ^ flip);
  };
  arrays.less = tape_for<bool, Key, Key>(on, less);
  const radix_sort_work work{std::move(arrays), order,
                             tape_for<std::uint32_t, Key, radix_digit>(on, digit_of)};
  const auto sort = [&](auto... records) {
    host::radix_sort(
        records..., work.keys_in.count, (*order.end_bit - order.begin_bit + 7) / 8, [&](int pass) {
          return [digit = digit_of_pass(order, 8, pass)](Key key) { return digit_of(key, digit); };
        });
  };
  return run(sort_call<Key, Value>(on, options, work, sort), work, options.config);
}

template <class KeysIn, class KeysOut>
sort_work arrays_to_sort(const KeysIn& keys_in, KeysOut& keys_out) {
  static_assert(std::is_same_v<value_of<KeysIn>, value_of<KeysOut>>,
                "a sort's input and output keys have one type");
  return {{keys_in, "input of keys"}, {keys_out, "output of keys"}};
}

template <class KeysIn, class KeysOut, class ValuesIn, class ValuesOut>
sort_work arrays_to_sort(const KeysIn& keys_in, KeysOut& keys_out, const ValuesIn& values_in,
                         ValuesOut& values_out) {
  static_assert(std::is_same_v<value_of<ValuesIn>, value_of<ValuesOut>>,
                "a sort's input and output values have one type");
  sort_work work = arrays_to_sort(keys_in, keys_out);
  work.values_in.emplace(values_in, "input of values");
  work.values_out.emplace(values_out, "output of values");
  return work;
}

}  // namespace detail::primitives

/// Sorts integers or reals.
template <input_array In, output_array Out>
event radix_sort_keys(const queue& on, const In& keys_in, Out&& keys_out,
                      const radix_order& order = {},
                      const primitive_options<radix_sort_config>& options = {}) {
  return detail::primitives::radix_sort<detail::value_of<In>, void>(
      on, detail::primitives::arrays_to_sort(keys_in, keys_out), order, options);
}

/// The same, and moves each value with its key.
template <input_array KeysIn, output_array KeysOut, input_array ValuesIn, output_array ValuesOut>
event radix_sort_pairs(const queue& on, const KeysIn& keys_in, KeysOut&& keys_out,
                       const ValuesIn& values_in, ValuesOut&& values_out,
                       const radix_order& order = {},
                       const primitive_options<radix_sort_config>& options = {}) {
  return detail::primitives::radix_sort<detail::value_of<KeysIn>, detail::value_of<ValuesIn>>(
      on, detail::primitives::arrays_to_sort(keys_in, keys_out, values_in, values_out), order,
      options);
}

/// Sorts by `less`, which must be a strict weak order, as for std::stable_sort.
template <input_array In, output_array Out, class Less = std::less<>>
event merge_sort(const queue& on, const In& keys_in, Out&& keys_out, Less less = {},
                 const primitive_options<merge_sort_config>& options = {}) {
  return detail::primitives::merge_sort<detail::value_of<In>, void>(
      on, detail::primitives::arrays_to_sort(keys_in, keys_out), less, options);
}

/// The same, and moves each value with its key.
template <input_array KeysIn, output_array KeysOut, input_array ValuesIn, output_array ValuesOut,
          class Less = std::less<>>
event merge_sort(const queue& on, const KeysIn& keys_in, KeysOut&& keys_out,
                 const ValuesIn& values_in, ValuesOut&& values_out, Less less = {},
                 const primitive_options<merge_sort_config>& options = {}) {
  return detail::primitives::merge_sort<detail::value_of<KeysIn>, detail::value_of<ValuesIn>>(
      on, detail::primitives::arrays_to_sort(keys_in, keys_out, values_in, values_out), less,
      options);
}

}  // namespace tilefft
