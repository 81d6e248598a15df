#pragma once

#include <cstddef>
#include <vector>

#include "array.hpp"

namespace tilefft::python {

/// Completes the spectrum of real data over `axes`, on the host, by X[-k] = conj(X[k]). `half` is
/// the part that is there: the first length / 2 + 1 bins along the last of `axes`.
void mirror(const array& half, const std::vector<std::size_t>& axes, std::size_t length);

}  // namespace tilefft::python
