#pragma once

// Runs a strided copy or a transpose.

#include <memory>

#include "cpu/node.hpp"
#include "cpu/search/copy_plan.hpp"

namespace tilefft::cpu {

std::unique_ptr<node> make_copy_node(copy_plan plan);

}  // namespace tilefft::cpu
