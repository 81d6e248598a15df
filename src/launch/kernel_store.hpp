#pragma once

// The compiled kernels that belong to no plan: those of the primitives, users' own, and the
// interpreter.

#include <functional>
#include <memory>
#include <string>

#include "ir/kernel.hpp"
#include "runtime/runtime.hpp"
#include "support/key.hpp"

namespace tilefft::detail {

/// The kernel that `write` makes, compiled for a context. `key` stands for all that `write` depends
/// on, so it runs only for a key that is not among the latest few hundred.
/// Throws unsupported_configuration, which names the limit, if the kernel does not fit the device.
std::shared_ptr<runtime::kernel> stored_kernel(const std::shared_ptr<runtime::context>& context,
                                               std::string key,
                                               const std::function<ir::kernel()>& write);

/// The kernel of ir/interpreter.hpp. Null if it cannot run in the device's largest groups.
std::shared_ptr<runtime::kernel> stored_interpreter(
    const std::shared_ptr<runtime::context>& context);

/// Drops all stored kernels, and with them the references to their contexts.
void forget_kernels();

}  // namespace tilefft::detail
