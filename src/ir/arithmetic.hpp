#pragma once

// The IR's operations and conversions, as instructions of the interpreter.

#include <optional>

#include "ir/assembler.hpp"

namespace tilefft::ir {

/// The type in which a node is computed: an index is an int32 or an int64.
type machine_type(const node& n);
/// How a register of a machine type is read.
operand_mode mode_of(type of);

/// The low bits of an integer, as a value of a machine type.
operand truncated(assembler& out, operand given, type to);

// These are empty where the result would depend on how a compiler chooses to compute it.

/// A conversion between machine types.
std::optional<operand> converted(assembler& out, operand given, type from, type to);
/// An operation on `a` and `b` of the machine type `of`, but for a select, a real sum and a real
/// product. A unary one ignores `b`.
std::optional<operand> applied(assembler& out, operation op, type of, operand a, operand b);

}  // namespace tilefft::ir
