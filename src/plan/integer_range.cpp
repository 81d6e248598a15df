#include "plan/integer_range.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tilefft::planner {
namespace {

using detail::operation;
using wide = wide_integer;

int bits_of(scalar_type type) { return 8 * static_cast<int>(size_of(type)); }

integer_range truth(bool can_fail, bool can_hold) {
  return {scalar_type::uint8, can_fail ? 0 : 1, can_hold ? 1 : 0};
}

integer_range compared(operation what, const integer_range& a, const integer_range& b) {
  if (!a.is_integer()) return truth(true, true);
  if (what == operation::less) return truth(a.high >= b.low, a.low < b.high);
  if (what == operation::less_equal) return truth(a.high > b.low, a.low <= b.high);
  return truth(a.high != b.low || a.low != b.high, a.low <= b.high && b.low <= a.high);
}

/// For a function that is monotonic in each operand, and so has its extremes at the corners.
template <class Function>
integer_range by_corners(const integer_range& a, const integer_range& b, const Function& function) {
  const auto [low, high] = std::minmax({function(a.low, b.low), function(a.low, b.high),
                                        function(a.high, b.low), function(a.high, b.high)});
  return {a.type, low, high};
}

integer_range product(const integer_range& a, const integer_range& b) {
  if (a.high <= INT64_MAX && b.high <= INT64_MAX) {
    return by_corners(a, b, [](wide x, wide y) { return x * y; });
  }
  if (!a.is_single() || !b.is_single()) return whole_range(a.type);
  const std::uint64_t wrapped =
      static_cast<std::uint64_t>(a.low) * static_cast<std::uint64_t>(b.low);
  return {a.type, wrapped, wrapped};
}

integer_range remainder_of(const integer_range& a, const integer_range& b) {
  if (b.low <= 0) return whole_range(a.type);
  if (b.is_single() && a.low / b.low == a.high / b.low) {
    return {a.type, a.low % b.low, a.high % b.low};
  }
  return {a.type, std::clamp<wide>(a.low, 1 - b.high, 0), std::clamp<wide>(a.high, 0, b.high - 1)};
}

integer_range bitwise(operation what, const integer_range& a, const integer_range& b) {
  const bool is_and = what == operation::bit_and;
  if (a.is_single() && b.is_single()) {
    const wide x = is_and                      ? a.low & b.low
                   : what == operation::bit_or ? a.low | b.low
                                               : a.low ^ b.low;
    return {a.type, x, x};
  }
  if (a.low < 0 || b.low < 0) {
    if (!is_and || (a.low < 0 && b.low < 0)) return whole_range(a.type);
    return {a.type, 0, a.low < 0 ? b.high : a.high};
  }
  if (is_and) return {a.type, 0, std::min(a.high, b.high)};
  const auto width = std::bit_width(static_cast<std::uint64_t>(a.high | b.high));
  return {a.type, 0, std::min((wide{1} << width) - 1, a.high + b.high)};
}

/// Before the result wraps around.
integer_range exact(operation what, const integer_range& a, const integer_range& b) {
  using enum operation;
  const bool can_shift = b.low >= 0 && b.high < bits_of(a.type);
  switch (what) {
    case add: return {a.type, a.low + b.low, a.high + b.high};
    case subtract: return {a.type, a.low - b.high, a.high - b.low};
    case negate: return {a.type, -a.high, -a.low};
    case abs: return {a.type, std::max<wide>({a.low, -a.high, 0}), std::max(a.high, -a.low)};
    case multiply: return product(a, b);
    case remainder: return remainder_of(a, b);
    case bit_and:
    case bit_or:
    case bit_xor: return bitwise(what, a, b);
    case divide:
      if (b.low <= 0 && b.high >= 0) break;
      return by_corners(a, b, [](wide x, wide y) { return x / y; });
    case shift_left:
      if (!can_shift) break;
      return product(a, {a.type, wide{1} << b.low, wide{1} << b.high});
    case shift_right:
      if (!can_shift) break;
      return by_corners(a, b, [](wide x, wide y) { return x >> y; });
    default: break;
  }
  return whole_range(a.type);
}

}  // namespace

integer_range whole_range(scalar_type type) {
  using enum scalar_type;
  const bool is_signed = type == int8 || type == int16 || type == int32 || type == int64;
  const wide count = wide{1} << bits_of(type), low = is_signed ? -count / 2 : 0;
  return {type, low, low + count - 1};
}

integer_range converted(const integer_range& from, scalar_type to) {
  const integer_range all = whole_range(to);
  if (!from.is_integer() || !all.is_integer()) return all;
  const wide span = all.high - all.low, low = all.low + ((from.low - all.low) & span);
  if (from.high - span > from.low || from.high - from.low > all.high - low) return all;
  return {to, low, low + (from.high - from.low)};
}

integer_range range_at(const void* scalar, scalar_type type) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  std::memcpy(&bits, scalar, size_of(type));
  return converted({type, bits, bits}, type);
}

integer_range applied(operation what, const integer_range& a, const integer_range& b,
                      const integer_range& c) {
  using enum operation;
  switch (what) {
    case less:
    case less_equal:
    case equal: return compared(what, a, b);
    case logical_and: return {a.type, a.low & b.low, a.high & b.high};
    case logical_or: return {a.type, a.low | b.low, a.high | b.high};
    case logical_not: return {a.type, 1 - a.high, 1 - a.low};
    case select:
      if (a.is_single()) return a.low != 0 ? b : c;
      return {b.type, std::min(b.low, c.low), std::max(b.high, c.high)};
    default: return a.is_integer() ? converted(exact(what, a, b), a.type) : a;
  }
}

}  // namespace tilefft::planner
