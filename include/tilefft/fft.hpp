#pragma once

/// \file
/// Transforms in one line, with the meaning of NumPy's fftn, ifftn, rfftn and irfftn. Their plans
/// come from the plan cache, and are committed with compilation::deferred.
///
/// The arrays are packed and row-major, and the precision follows their elements. `axes` lists the
/// axes to transform, counted from the end where negative. The other axes are the batch. `in` and
/// `out` may be the same memory. For other layouts and kinds, see array_transform.

#include <cstddef>
#include <vector>

#include <tilefft/array_transform.hpp>
#include <tilefft/data.hpp>
#include <tilefft/event.hpp>
#include <tilefft/export.hpp>
#include <tilefft/queue.hpp>

namespace tilefft {

/// The forward transform of complex or real data.
TILEFFT_API event fft(const queue& target, const std::vector<std::size_t>& shape,
                      const std::vector<int>& axes, const input_data& in, const output_data& out,
                      normalization norm = normalization::backward);
/// The backward transform of complex or real data.
TILEFFT_API event ifft(const queue& target, const std::vector<std::size_t>& shape,
                       const std::vector<int>& axes, const input_data& in, const output_data& out,
                       normalization norm = normalization::backward);

/// The forward transform of real data. `shape` is that of the real array; the complex one has
/// n / 2 + 1 elements on the last of `axes`.
TILEFFT_API event rfft(const queue& target, const std::vector<std::size_t>& shape,
                       const std::vector<int>& axes, const input_data& in, const output_data& out,
                       normalization norm = normalization::backward);
/// The inverse of rfft. Here too, `shape` is that of the real array.
TILEFFT_API event irfft(const queue& target, const std::vector<std::size_t>& shape,
                        const std::vector<int>& axes, const input_data& in, const output_data& out,
                        normalization norm = normalization::backward);

}  // namespace tilefft
