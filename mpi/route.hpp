#pragma once

// The layouts that the data goes through. A route is a pure function of the problem, so all the
// ranks find the same one.

#include <optional>

#include "problem.hpp"

namespace tilefft::mpi {

/// A layout, and the axes that are transformed in it. The two sides differ only if one of those is
/// the real axis.
struct stop {
  layout arrival, departure;
  dimension_set axes;
};

/// There is an exchange between each stop and the next.
struct route {
  std::vector<stop> stops;
  side input, output;
};

/// The forward route of least estimated traffic.
route find_route(const problem& problem);
route reversed(route forward);

/// The axis that is whole before an exchange and is cut by it, if there is one.
std::optional<int> split_dimension(const layout& from, const layout& to);

/// The order of the elements in the messages of each exchange. The split axis moves to the front,
/// so that the part for each peer is one run of what the pass before it stores.
std::vector<dimension_order> message_orders(const route& path);

}  // namespace tilefft::mpi
