#pragma once

#include <memory>

#include "cpu/search/pass_plan.hpp"

namespace tilefft::cpu {

/// Builds the tables of a planned pass. `rank` counts the transform's axes, for callbacks.
std::unique_ptr<node> make_pass_node(pass_plan plan, scalar_type precision, int rank);

}  // namespace tilefft::cpu
