#pragma once

// The table of GPU back ends. A new one is a row here, and a folder that implements runtime.hpp.

#include <span>
#include <string_view>

#include "ir/dialect.hpp"
#include "ir/kernel.hpp"
#include "runtime/runtime.hpp"

namespace tilefft::runtime {

struct gpu_backend {
  backend id;
  /// Begins its devices' ids, as in "cuda:0". Saved tunings are filed under it too.
  std::string_view name;
  /// Loads the driver on first use.
  const device_list& (*devices)();
  /// The language that its kernels are printed in.
  const ir::dialect& dialect;
};

/// In order of preference.
std::span<const gpu_backend> gpu_backends();

/// The device must not be the CPU.
const gpu_backend& backend_of(const device& device);

/// Prints a kernel for context::compile.
kernel_source source_of(const ir::kernel& code, const ir::dialect& language);

}  // namespace tilefft::runtime
