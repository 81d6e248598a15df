#pragma once

#include "plan/pass.hpp"

namespace tilefft::planner {

/// Throws out_of_memory if a length has a prime factor so large that its tables cannot fit in the
/// host's memory by any method. It spares the search for a method, and the tables that come first.
void check_tables_can_fit(const program& program);

}  // namespace tilefft::planner
