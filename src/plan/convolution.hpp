#pragma once

#include <tilefft/convolution.hpp>

#include "plan/pass.hpp"
#include "plan/problem.hpp"

namespace tilefft::planner {

/// A valid convolution descriptor, with every default worked out.
struct convolution_problem {
  any_convolution_descriptor fields;
  shape lengths, filter_lengths, output_lengths;
  operand input, output;
};

convolution_problem validate(const any_convolution_descriptor& fields);

/// What the choice of transform lengths needs to know of a device.
struct convolution_limits {
  /// The most complex values that it transforms without leaving the chip.
  std::int64_t tile_points = 0;
};

struct convolution_programs {
  /// From the taps, as its input, to the spectrum that `apply` takes as its filter.
  program prepare;
  program apply;
  operand taps, spectrum;
};

convolution_programs lower(const convolution_problem& problem, const convolution_limits& limits);

/// The least length of at least `length` whose transform is cheap on every back end.
std::int64_t fast_length(std::int64_t length, bool even);

}  // namespace tilefft::planner
