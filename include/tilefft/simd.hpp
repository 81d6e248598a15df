#pragma once

// simd<T, N> with its masks, views and functions. It needs only headers.
// See docs/guide/kernels.md.

#include <tilefft/simd/convert.hpp>
#include <tilefft/simd/core.hpp>
#include <tilefft/simd/functions.hpp>
#include <tilefft/simd/half.hpp>
#include <tilefft/simd/mask.hpp>
#include <tilefft/simd/operators.hpp>
#include <tilefft/simd/view.hpp>
