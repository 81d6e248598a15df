#pragma once

#include <string>

#include "route.hpp"
#include "step.hpp"

namespace tilefft::mpi {

/// All that one rank does in one direction.
struct schedule {
  std::vector<step> steps;
  /// What each array must hold.
  std::array<std::int64_t, array_count> bytes{};
  /// The rank's share: the largest of its regions along the route. Neither work array is larger.
  std::int64_t share_bytes = 0;
  /// The steps in words.
  std::string text;
};

/// A pure function, like find_route.
schedule make_schedule(const problem& problem, const route& path, int rank);

}  // namespace tilefft::mpi
