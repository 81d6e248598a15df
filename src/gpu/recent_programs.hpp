#pragma once

// Spares code generation for a schedule that differs from a recent one only in its batch.

#include "gpu/codegen/kernel_writer.hpp"

namespace tilefft::gpu {

/// The same as constructing a written_program.
written_program recall_or_write(const schedule& schedule, const device_limits& limits,
                                const ir::dialect& language, bool aligned);

}  // namespace tilefft::gpu
