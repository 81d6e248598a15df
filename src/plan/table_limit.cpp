#include "plan/table_limit.hpp"

#include "math/factor.hpp"
#include "support/os/host_memory.hpp"

namespace tilefft::planner {

void check_tables_can_fit(const program& program) {
  for (const pass& pass : program.passes) {
    for (const int axis : pass.axes) {
      constexpr std::int64_t least_bytes_per_point = 48;  // Rader's: see math/prime_tables.cpp.
      os::check_fits_in_memory(
          least_bytes_per_point * math::largest_prime_factor(pass.extents[axis]),
          "the tables for a length with so large a prime factor");
    }
  }
}

}  // namespace tilefft::planner
