#pragma once

// The entrance to code generation: from a schedule to the IR of its kernels.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "gpu/codegen/kernel_scope.hpp"

namespace tilefft::gpu {

struct written_kernel {
  ir::kernel code;
  std::vector<argument_source> arguments;
};

/// One kernel for each launch of a schedule. `aligned` promises that the user's arrays are aligned
/// to two scalars. The tables are the same either way.
struct written_program {
  written_program(const schedule& schedule, const device_limits& limits, bool aligned);

  std::vector<written_kernel> kernels;
  table_set tables;
};

}  // namespace tilefft::gpu
