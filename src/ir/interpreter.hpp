#pragma once

// One fixed kernel that runs the bytecode of any other, with the same bits as its compiled form.

#include <string>
#include <string_view>

#include "ir/dialect.hpp"
#include "support/device_limits.hpp"

namespace tilefft::ir {

inline constexpr std::string_view interpreter_name = "tilefft_interpreter";

/// It is launched with the threads and the shared memory of the kernel that it runs.
std::string interpreter_source(const dialect& language, const device_limits& device);

}  // namespace tilefft::ir
