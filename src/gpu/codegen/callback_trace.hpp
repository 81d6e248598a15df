#pragma once

// Inlines a user's load or store callback in a kernel, by running it on values that record IR.

#include <vector>

#include <tilefft/callback.hpp>

#include "gpu/codegen/kernel_scope.hpp"

namespace tilefft::gpu {

/// Records one call of a user's callback, and returns its result. The callback reads its arrays
/// only where the guard holds. The imaginary part of a real element is unused.
complex_value trace_callback(kernel_scope& scope, const detail::callback_body& body,
                             source_kind parameters, complex_value element,
                             const std::vector<ir::value>& position, ir::value guard);

}  // namespace tilefft::gpu
