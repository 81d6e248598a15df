#pragma once

#include "ir/kernel.hpp"

namespace tilefft::ir {

/// Fuses products into the sums that use them, and forbids the compiler to fuse any more. The
/// kernel's rounding then depends on its IR alone, whoever compiles or interprets it. Values keep
/// their ids.
void contract(kernel& code);

}  // namespace tilefft::ir
