#pragma once

// The lines of plan::explain.

#include <string>

#include "pipeline.hpp"
#include "schedule.hpp"

namespace tilefft::mpi {

std::string explain_boxes(const problem& problem, const route& path, int rank);
std::string explain_pass(const problem& problem, const local_pass& pass);
std::string explain_exchange(const problem& problem, const pipeline& job);
std::string explain_memory(const schedule& made);

}  // namespace tilefft::mpi
