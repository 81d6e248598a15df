#pragma once

// Turns a schedule into nodes. This is where the tables are built.

#include <memory>

#include "cpu/node.hpp"
#include "cpu/search/schedule.hpp"

namespace tilefft::cpu {

/// The schedule must outlive the nodes, which refer to it. Its vector units must be among
/// available_isas().
std::unique_ptr<node> build(const schedule& schedule);

}  // namespace tilefft::cpu
