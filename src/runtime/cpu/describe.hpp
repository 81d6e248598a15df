#pragma once

#include <string>

#include "runtime/description.hpp"

namespace tilefft::runtime {

/// A field of the first processor in /proc/cpuinfo; empty if there is none.
std::string processor_field(std::string_view field);

void describe_host(description& result);

}  // namespace tilefft::runtime
