#pragma once

#include <string>

#include "ir/dialect.hpp"
#include "ir/kernel.hpp"

namespace tilefft::ir {

/// The kernel's source, without the values and loads that nothing uses. The text depends on no
/// locale.
std::string print(const kernel& code, const dialect& language);

}  // namespace tilefft::ir
