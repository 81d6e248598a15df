#pragma once

#include <string_view>

namespace tilefft {

/// A digest of the library's sources, and of the compiler and flags that they were built with.
/// cmake/build_identity.cmake writes its definition.
std::string_view build_identity();

}  // namespace tilefft
