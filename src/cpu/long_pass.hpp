#pragma once

// Runs a pass whose plan is `tiled`: one long line at a time, with staging on each tile.

#include <memory>

#include "cpu/node.hpp"
#include "cpu/search/pass_plan.hpp"

namespace tilefft::cpu {

std::unique_ptr<node> make_long_pass(const pass_plan& plan, scalar_type precision);

}  // namespace tilefft::cpu
