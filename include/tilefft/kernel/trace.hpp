#pragma once

// How traced values reach the kernel generator. Nothing here is for users.

#include <cstddef>
#include <cstdint>

#include <tilefft/element.hpp>

namespace tilefft::detail {

/// What a kernel can compute from values.
enum class operation : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  remainder,
  negate,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  less,
  less_equal,
  equal,
  logical_and,
  logical_or,
  logical_not,
  select,
  min,
  max,
  abs,
  sqrt,
  exp,
  log,
  log10,
  sin,
  cos,
  atan2,
  pow,
  floor,
  // Of integers of 32 or 64 bits.
  pop_count,
  leading_zeros,
  multiply_high,  ///< The upper half of an unsigned product.
};

constexpr int operand_count(operation what) {
  using enum operation;
  if (what == select) return 3;
  const bool unary = what == negate || what == logical_not || (what >= abs && what <= cos) ||
                     (what >= floor && what <= leading_zeros);
  return unary ? 1 : 2;
}

/// A value of the kernel under construction.
using value_id = std::int32_t;

/// An element: `im` is used only where it is complex.
struct element_ids {
  value_id re = 0;
  value_id im = 0;
};

/// The kernel under construction, as arithmetic sees it.
class trace {
 public:
  virtual ~trace() = default;

  virtual value_id integer(std::int64_t number, scalar_type type) = 0;
  virtual value_id real(double number, scalar_type type) = 0;
  virtual value_id boolean(bool truth) = 0;
  virtual value_id convert(value_id from, scalar_type type) = 0;
  /// The same bits as another type of their size.
  virtual value_id reinterpret(value_id from, scalar_type type) = 0;
  /// Operands past the operation's count are ignored.
  virtual value_id apply(operation what, value_id a, value_id b, value_id c) = 0;
};

/// The same, as one call of a callback sees it.
class callback_trace : public trace {
 public:
  virtual element_ids input() = 0;
  virtual void set_output(element_ids result) = 0;
  [[nodiscard]] virtual std::size_t rank() const = 0;
  /// An entry of the position, as int64: the axes, the batch, then the outer batches.
  virtual value_id position(std::size_t entry) = 0;
  virtual element_ids scalar_argument(std::size_t parameter) = 0;
  virtual element_ids read_argument(std::size_t parameter, value_id index) = 0;
};

}  // namespace tilefft::detail
