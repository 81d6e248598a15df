#pragma once

// What one rank sends and receives between two layouts, a piece at a time.

#include "route.hpp"

namespace tilefft::mpi {

/// The elements that go between this rank and one other, or that it keeps.
struct block {
  int peer;
  region where;
};

/// One collective's worth of an exchange.
struct piece {
  /// The part of this rank's old region, which `outgoing` covers.
  region source;
  /// Both hold the block that the rank keeps.
  std::vector<block> outgoing, incoming;
};

/// Each rank cuts its old region into the same number of pieces. Unless it has to, it does not cut
/// the dimensions in `transformed`, so that a piece can be transformed and sent on its own.
std::vector<piece> cut_exchange(const problem& problem, const layout& from, const layout& to,
                                const dimension_order& order, dimension_set transformed, int rank);

}  // namespace tilefft::mpi
