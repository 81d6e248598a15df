#pragma once

// The process's one pool of threads, which runs the ranges of a loop.
//
// Its threads sleep when idle, and nothing waits for them at exit. A forked child starts its own.

#include <cstdint>
#include <functional>
#include <memory>

namespace tilefft::thread_pool {

inline constexpr int max_threads = 1024;

/// TILEFFT_NUM_THREADS, or else the processors that the process may use, within its CPU quota.
int thread_count();

/// How many of `threads` to use for work of this many cycles, so that each repays its waking.
int useful_threads(int threads, double cycles);

/// What one of the pool's threads keeps from loop to loop, for the use of their bodies. It starts
/// empty. A thread_local would not do: registering its destructor takes the dynamic loader's lock,
/// which the thread that waits for the loop may hold.
using helper_state = std::shared_ptr<void>;

/// `helper` is null on the calling thread.
using range_body = std::function<void(helper_state* helper, std::int64_t begin, std::int64_t end)>;

/// Hands out ranges that cover [0, count) to the calling thread and to up to threads - 1 of the
/// pool's, which take on the caller's rounding mode. Where another call has the pool, this thread
/// does all the work. Both numbers must be at least 1. Rethrows what `body` throws.
void run_ranges(int threads, std::int64_t count, const range_body& body);

/// Orders this thread's non-temporal stores before what it writes next, which C++'s fences do not.
/// Each thread of run_ranges does so before it reports its work as done.
inline void finish_streaming() {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

}  // namespace tilefft::thread_pool
