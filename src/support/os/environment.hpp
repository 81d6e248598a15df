#pragma once

#include <cstdlib>

namespace tilefft::os {

/// Sets an environment variable of this process, unless it is already set.
inline void set_default_variable(const char* name, const char* value) { setenv(name, value, 0); }

}  // namespace tilefft::os
