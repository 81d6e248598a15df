#pragma once

// Makes the bins of a real transform that are their own mirror images exactly real.

#include <memory>

#include "cpu/node.hpp"
#include "cpu/search/schedule.hpp"

namespace tilefft::cpu {

std::unique_ptr<node> make_real_bins(const real_bins_plan& plan);

}  // namespace tilefft::cpu
