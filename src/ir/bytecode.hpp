#pragma once

// A kernel as instructions for the interpreter.

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/dialect.hpp"
#include "ir/instruction.hpp"
#include "ir/kernel.hpp"
#include "support/device_limits.hpp"

namespace tilefft::ir {

struct bytecode {
  std::vector<instruction> instructions;
  /// For each argument of the kernel, its place among the interpreter's pointers and scalars.
  std::vector<int> argument_places;
  /// How many instructions a thread runs if it takes every branch.
  std::int64_t path_length = 0;
};

/// The bytecode of a kernel that rounds as it is written. Empty if the interpreter could give other
/// bits than the compiler, or lacks the slots, the arguments or an instruction that it needs.
std::optional<bytecode> to_bytecode(const kernel& code, const dialect& language,
                                    const device_limits& device);

}  // namespace tilefft::ir
