#pragma once

// Users' own kernels: one generic lambda on simd values, for every device.
// See docs/guide/kernels.md.

#include <tilefft/kernel/access.hpp>
#include <tilefft/kernel/atomic.hpp>
#include <tilefft/kernel/launch.hpp>
#include <tilefft/kernel/surface.hpp>
#include <tilefft/simd.hpp>
