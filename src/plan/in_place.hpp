#pragma once

// A transform in place is simple where each transform writes only over what it has itself read.
// Where the two layouts differ in any other way, the data goes through the workspace.

#include <vector>

#include "plan/problem.hpp"

namespace tilefft::planner {

/// Whether each element of the output lies where its twin in the input does, or for a real
/// transform, whether each row of bins lies on its row of samples.
bool layouts_coincide(const problem& problem);

/// For layouts that do not coincide: the batch dimensions along which one position's output may lie
/// on another position's input.
std::vector<int> coupled_dimensions(const problem& problem);

}  // namespace tilefft::planner
