#pragma once

// Runs a descriptor on random data, and judges the result against a reference in long double.
//
// The relative L2 error may be at most c * epsilon * sqrt(max(2, log2 N)), with N the product of
// the lengths. c is 1 for a Fourier transform with no prime factor above 31, and otherwise 1.5.
// A 16-bit output may also be off by its own rounding. Nothing outside the output may change.
//
// On a device that can interpret kernels, a case first runs in the interpreter, and must give the
// bits of its compiled kernels. TILEFFT_TEST_INTERPRETER makes any OpenCL device count as one.

#include <functional>
#include <limits>
#include <optional>
#include <string>

#include <tilefft/convolution.hpp>
#include <tilefft/descriptor.hpp>

#include "support/dense.hpp"

namespace tilefft::test {

struct verdict {
  /// At most 1 for a right result. NaN if the result holds one, or if there is none.
  double error_over_bound = std::numeric_limits<double>::quiet_NaN();
  /// Empty if all is well. Otherwise one line: the descriptor, and what went wrong.
  std::string fault{};
};

/// What one of a descriptor's callbacks does, written again for the reference.
struct callback_model {
  /// Of the array in memory, where the callback changes it.
  std::optional<element_type> type{};
  std::function<number(number value, const shape& position)> apply{};
};

struct call_details {
  callback_model load{}, store{};
  compute_options options{};
};

/// An exception from the library becomes a fault.
verdict check(const any_descriptor& fields, direction direction, const queue& target,
              const call_details& call = {});
verdict check(const any_convolution_descriptor& fields, const queue& target);

}  // namespace tilefft::test
