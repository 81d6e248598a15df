#pragma once

// Exact tests for elements that share memory. Both throw unsupported_configuration for the rare
// layout so tangled that a million steps of search do not settle it.

#include <cstdint>

#include "plan/layout.hpp"

namespace tilefft::planner {

/// Whether two positions of the layout have the same index.
bool overlaps_itself(const layout& where);

/// Whether two arrays share a byte. The second starts `distance` bytes after the first.
bool share_bytes(const layout& first, std::int64_t first_element_bytes, const layout& second,
                 std::int64_t second_element_bytes, std::int64_t distance);

}  // namespace tilefft::planner
