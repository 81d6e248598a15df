#pragma once

// The loads and stores that the steps fuse into a transform of some precision. Each is made once,
// because the plan cache knows a callback by its identity.

#include <tilefft/callback.hpp>

namespace tilefft::python {

struct callbacks {
  callback power;
  /// These take the window as their parameter.
  callback window_real, window_complex;

  static const callbacks& of(scalar_type precision);
};

}  // namespace tilefft::python
