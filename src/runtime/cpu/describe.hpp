#pragma once

#include "runtime/description.hpp"

namespace tilefft::runtime {

void describe_host(description& result);

}  // namespace tilefft::runtime
