#pragma once

// Global and shared memory, addressed in bytes. Everything moves as unsigned words, as wide as its
// alignment allows, so one place can hold any type. Where a condition fails, no memory is touched,
// and the result is 0.

#include <span>
#include <vector>

#include "ir/builder.hpp"
#include "support/device_limits.hpp"

namespace tilefft::ir {

inline constexpr int widest_access = 16;

struct pointer {
  int argument = none;  ///< None for shared memory.
  value offset;         ///< An index, in bytes.
  ir::usage usage = usage::plain;

  pointer operator+(auto bytes) const { return {argument, offset + bytes, usage}; }
};

/// Adds an argument that points to global memory.
pointer add_pointer(builder& code, usage use = usage::plain);
/// More shared memory, aligned for the widest access.
pointer allocate_local(builder& code, std::int64_t bytes);

/// One scalar of a run of bytes. Its offset is a multiple of its size.
struct field {
  ir::type type;
  int offset;
};

/// `count` scalars side by side.
std::vector<field> packed(type of, int count);

/// `alignment` is a power of two that divides the address. Fields come in the order of their
/// offsets. A store fills the gaps between them with zeros.
std::vector<value> load(pointer from, std::span<const field> fields, int alignment,
                        value condition);
void store(pointer to, std::span<const field> fields, std::span<const value> values, int alignment,
           value condition);

/// One scalar, aligned to its size.
value load(pointer from, type of, value condition);
void store(pointer to, value stored, value condition);

/// Updates a scalar of 32 or 64 bits, of the operand's type, and gives what it was. Reals take all
/// but the bit operations. compare_exchange stores the operand if memory has the bits of
/// `expected`. Throws unsupported_configuration if the device has no atomics of that size.
value atomic(const device_limits& device, atomic_operation op, pointer at, value operand,
             value condition, value expected = {});

/// The bytes of a run as unsigned words of `word_bytes` each, and the reverse.
std::vector<value> pack(std::span<const field> fields, std::span<const value> values,
                        int word_bytes);
std::vector<value> unpack(std::span<const field> fields, std::span<const value> words);

}  // namespace tilefft::ir
