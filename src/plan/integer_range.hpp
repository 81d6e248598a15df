#pragma once

// Interval arithmetic on the integers of traced code. The range of a result holds every value that
// it can take, and is that one value where each operand has only one.

#include <cstdint>

#include <tilefft/kernel/trace.hpp>

namespace tilefft::planner {

/// Holds every signed and unsigned value of 64 bits.
__extension__ using wide_integer = __int128;

/// Both ends belong to it. A boolean is a uint8, and the ends of a real mean nothing.
struct integer_range {
  scalar_type type = scalar_type::uint8;
  wide_integer low = 0, high = 0;

  [[nodiscard]] bool is_integer() const { return type <= scalar_type::uint64; }
  [[nodiscard]] bool is_single() const { return is_integer() && low == high; }
};

/// All the values of a type.
integer_range whole_range(scalar_type type);

/// The range after a conversion, which wraps around as in C++.
integer_range converted(const integer_range& from, scalar_type to);

/// The one value at this address.
integer_range range_at(const void* scalar, scalar_type type);

/// Operands past the operation's count are ignored.
integer_range applied(detail::operation what, const integer_range& a, const integer_range& b,
                      const integer_range& c);

}  // namespace tilefft::planner
