#pragma once

#include <memory>

#include "cpu/search/copy_plan.hpp"
#include "cpu/node.hpp"

namespace tilefft::cpu {

std::unique_ptr<node> make_copy_node(copy_plan plan);

}  // namespace tilefft::cpu
