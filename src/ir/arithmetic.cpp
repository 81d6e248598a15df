// Integers are computed in 64 bits and then truncated. Every type but uint64 fits an int64, so the
// signed instructions serve them all.

#include "ir/arithmetic.hpp"

#include <bit>

namespace tilefft::ir {
namespace {

constexpr operand_mode one_word = operand_mode::unsigned_word;

bool is_signed(type t) {
  return t == type::int8 || t == type::int16 || t == type::int32 || t == type::int64;
}

int bits_in(type t) { return t == type::boolean ? 32 : 8 * bytes_of(t); }

int real_variant(type t) { return t == type::float64 ? 1 : 0; }

operand is_less(assembler& out, type of, operand a, operand b) {
  const opcode op = is_real(of) ? opcode::less_float + real_variant(of)
                                : opcode::less_signed + (of == type::uint64 ? 1 : 0);
  return out.compute(one_word, op, a, b);
}

std::optional<operand> on_reals(assembler& out, operation op, type of, operand a, operand b) {
  const auto compute = [&](operand_mode result, opcode on_float) {
    return out.compute(result, on_float + real_variant(of), a, b);
  };
  const auto sign = static_cast<std::int64_t>(std::uint64_t{1} << (bits_in(of) - 1));
  switch (op) {
    case operation::negate:
      return out.compute(mode_of(of), opcode::bit_xor, a, operand::constant(sign));
    case operation::abs:
      return out.compute(mode_of(of), opcode::bit_and, a, operand::constant(~sign));
    case operation::divide: return compute(mode_of(of), opcode::divide_float);
    case operation::sqrt: return compute(mode_of(of), opcode::sqrt_float);
    case operation::floor: return compute(mode_of(of), opcode::floor_float);
    case operation::less_equal: return compute(one_word, opcode::less_equal_float);
    case operation::equal: return compute(one_word, opcode::equal_float);
    default: return std::nullopt;  // A compiler folds and rewrites the transcendental functions.
  }
}

operand divided(assembler& out, operation op, type of, operand a, operand b) {
  const operand_mode mode = mode_of(of);
  if (!is_signed(of) && b.is_constant() && b.bits > 0) {
    const auto divisor = static_cast<std::uint64_t>(b.bits);
    if (std::has_single_bit(divisor)) {
      return op == operation::divide
                 ? out.compute(mode, opcode::shift_right_unsigned, a,
                               operand::constant(std::countr_zero(divisor)))
                 : out.compute(mode, opcode::bit_and, a, operand::constant(b.bits - 1));
    }
  }
  const operand quotient = out.compute(mode, opcode::divide_signed + (is_signed(of) ? 0 : 1), a, b);
  if (op == operation::divide) return quotient;
  return out.compute(mode, opcode::subtract, a,
                     out.compute(mode, opcode::multiply_add, quotient, b));
}

/// A result of 8 or 16 bits is yet to be truncated.
std::optional<operand> on_integers(assembler& out, operation op, type of, operand a, operand b) {
  const operand_mode mode = mode_of(of);
  const auto compute = [&](opcode code) { return out.compute(mode, code, a, b); };
  switch (op) {
    case operation::add: return compute(opcode::add);
    case operation::subtract: return compute(opcode::subtract);
    case operation::multiply: return compute(opcode::multiply_add);
    case operation::divide:
    case operation::remainder: return divided(out, op, of, a, b);
    case operation::negate: return out.compute(mode, opcode::subtract, {}, a);
    case operation::logical_and:
    case operation::bit_and: return compute(opcode::bit_and);
    case operation::logical_or:
    case operation::bit_or: return compute(opcode::bit_or);
    case operation::bit_xor: return compute(opcode::bit_xor);
    case operation::shift_left: return compute(opcode::shift_left);
    case operation::shift_right:
      return compute(opcode::shift_right_signed + (is_signed(of) ? 0 : 1));
    case operation::abs: {
      const operand negated = out.compute(mode, opcode::subtract, {}, a);
      return out.compute(mode, opcode::select, negated, a, is_less(out, of, a, {}));
    }
    case operation::multiply_high:
      if (of == type::uint64) return compute(opcode::multiply_high);
      if (of != type::uint32) return std::nullopt;
      return out.compute(mode, opcode::shift_right_unsigned,
                         out.compute(operand_mode::two_words, opcode::multiply_add, a, b),
                         operand::constant(32));
    default: return std::nullopt;
  }
}

}  // namespace

type machine_type(const node& n) {
  return n.type != type::index ? n.type : n.wide ? type::int64 : type::int32;
}

operand_mode mode_of(type of) {
  if (bits_in(of) == 64) return operand_mode::two_words;
  return is_signed(of) ? operand_mode::signed_word : operand_mode::unsigned_word;
}

operand truncated(assembler& out, operand given, type to) {
  const int spare = 64 - bits_in(to);
  if (spare == 0) return given;
  if (given.is_constant()) {
    const std::uint64_t raised = static_cast<std::uint64_t>(given.bits) << spare;
    return operand::constant(is_signed(to) ? static_cast<std::int64_t>(raised) >> spare
                                           : static_cast<std::int64_t>(raised >> spare));
  }
  if (spare == 32) return {given.reg, mode_of(to)};
  const operand shift = operand::constant(spare);
  return out.compute(mode_of(to), opcode::shift_right_signed + (is_signed(to) ? 0 : 1),
                     out.compute(operand_mode::two_words, opcode::shift_left, given, shift), shift);
}

std::optional<operand> converted(assembler& out, operand given, type from, type to) {
  using enum opcode;
  const auto compute = [&](opcode op) { return out.compute(mode_of(to), op, given); };
  if (to == type::boolean) return std::nullopt;
  if (is_narrow(from)) return compute(from == type::half ? half_to_float : bfloat16_to_float);
  if (is_narrow(to)) return compute(to == type::half ? float_to_half : float_to_bfloat16);
  if (!is_real(from)) {
    if (!is_real(to)) return truncated(out, given, to);
    return compute((from == type::uint64 ? unsigned_to_float : signed_to_float) + real_variant(to));
  }
  switch (to) {
    case type::float32: return compute(double_to_float);
    case type::float64: return compute(float_to_double);
    case type::int32: return compute(float_to_int32 + real_variant(from));
    case type::uint32: return compute(float_to_uint32 + real_variant(from));
    case type::int64: return compute(float_to_int64 + real_variant(from));
    case type::uint64: return compute(float_to_uint64 + real_variant(from));
    default: return std::nullopt;  // A compiler may saturate at any width.
  }
}

std::optional<operand> applied(assembler& out, operation op, type of, operand a, operand b) {
  if (is_narrow(of)) return std::nullopt;
  if (op == operation::less) return is_less(out, of, a, b);
  if (op == operation::min || op == operation::max) {
    const operand takes_b = op == operation::min ? is_less(out, of, b, a) : is_less(out, of, a, b);
    return out.compute(mode_of(of), opcode::select, b, a, takes_b);
  }
  if (is_real(of)) return on_reals(out, op, of, a, b);
  if (op == operation::equal) return out.compute(one_word, opcode::equal, a, b);
  if (op == operation::logical_not) return out.compute(one_word, opcode::equal, a);
  if (op == operation::less_equal)
    return out.compute(one_word, opcode::equal, is_less(out, of, b, a));
  const std::optional<operand> result = on_integers(out, op, of, a, b);
  return result ? std::optional(truncated(out, *result, of)) : std::nullopt;
}

}  // namespace tilefft::ir
