#pragma once

#include <memory>

#include "cpu/search/pass_plan.hpp"

namespace tilefft::cpu {

/// Runs a pass whose plan is `tiled`.
std::unique_ptr<node> make_long_pass(pass_plan plan, scalar_type precision, int rank);

}  // namespace tilefft::cpu
