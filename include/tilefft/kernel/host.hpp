#pragma once

// How the library's templates reach the CPU's threads. Nothing here is for users.

#include <cstdint>
#include <functional>

#include <tilefft/export.hpp>

namespace tilefft::detail {

/// As many threads as work of this many cycles repays the waking of, up to TILEFFT_NUM_THREADS.
TILEFFT_API int host_threads(double cycles);

/// Calls body(begin, end) on ranges that cover [0, count), from up to that many threads and in no
/// fixed order. Rethrows what `body` throws.
TILEFFT_API void host_ranges(int threads, std::int64_t count,
                             const std::function<void(std::int64_t, std::int64_t)>& body);

}  // namespace tilefft::detail
