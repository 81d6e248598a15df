#pragma once

// Lets plans share a transform and its tables. Plans that differ only in their batch often have the
// same one, and many lengths pad to the same convolution.

#include <memory>

#include "cpu/fft/batch_fft.hpp"

namespace tilefft::cpu {

/// What make_batch_fft gives for these arguments. It is built only if no equal one is in use, and
/// is freed with its last user.
template <class T>
std::shared_ptr<const batch_fft<T>> shared_fft(const target<T>& on, lane_use use,
                                               const recipe& recipe, const line_problem& problem);

}  // namespace tilefft::cpu
