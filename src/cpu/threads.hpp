#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "cpu/kernels/lookahead.hpp"
#include "support/aligned.hpp"

namespace tilefft::cpu {

/// Memory that grows to the largest size asked of it, and keeps no contents.
class scratch {
 public:
  template <class T>
  T* get(std::int64_t count) {
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (bytes > bytes_.size()) {
      bytes_ = {};
      bytes_ = aligned_array<std::byte>(bytes);
    }
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  aligned_array<std::byte> bytes_;
};

/// What each thread keeps between calls.
struct worker {
  scratch tile;   ///< For the tile at hand.
  scratch lines;  ///< For whole lines, while their tiles come and go.
  lookahead ahead;
};

/// It lasts until the thread ends, and so through atexit handlers and the destructors of statics.
worker& this_worker();

/// Takes this thread's worker for a call that runs a user's code. That code may itself run a
/// transform, which then finds an empty worker and not the scratch that is in use.
class reserved_worker {
 public:
  reserved_worker() : home_(this_worker()), taken_(std::exchange(home_, {})) {}
  reserved_worker(const reserved_worker&) = delete;
  reserved_worker& operator=(const reserved_worker&) = delete;
  ~reserved_worker() { home_ = std::move(taken_); }

  worker& get() { return taken_; }

 private:
  worker& home_;
  worker taken_;
};

inline constexpr int max_threads = 1024;

/// TILEFFT_NUM_THREADS, or else the processors that the process may use, within its CPU quota.
int thread_count();

/// As many of `threads` as work of this many cycles repays the waking of.
int useful_threads(int threads, double cycles);

/// Hands out ranges that cover [0, count) to the calling thread and to some of the pool's. Where
/// another call has the pool, this thread does all the work. Rethrows what `body` throws.
void share(worker& self, int threads, std::int64_t count,
           const std::function<void(worker&, std::int64_t begin, std::int64_t end)>& body);

/// Orders this thread's streaming stores, which no other means does, before what it writes next.
inline void finish_streaming() {
#ifdef __x86_64__
  __builtin_ia32_sfence();
#endif
}

/// Calls body(worker, begin, end) on ranges that cover [0, count), in no fixed order.
template <class Body>
void parallel_ranges(worker& self, int threads, std::int64_t count, const Body& body) {
  if (threads > 1 && count > 1) {
    share(self, threads, count, std::cref(body));  // A reference, so that nothing is allocated.
  } else {
    body(self, 0, count);
  }
}

/// Calls body(worker, i) for each i in [0, count), in no fixed order.
template <class Body>
void parallel_for(worker& self, int threads, std::int64_t count, const Body& body) {
  parallel_ranges(self, threads, count, [&](worker& runner, std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) body(runner, i);
  });
}

/// How many positions of a line to take at a time, where it may be long.
inline constexpr std::int64_t stretch = 8192;

/// Calls body(worker, begin, end) on the stretches of [0, n), for work along a line that threads
/// can share.
template <class Body>
void each_stretch(worker& self, int threads, std::int64_t n, const Body& body) {
  parallel_for(self, threads, (n + stretch - 1) / stretch, [&](worker& runner, std::int64_t i) {
    body(runner, i * stretch, i * stretch + stretch < n ? i * stretch + stretch : n);
  });
}

}  // namespace tilefft::cpu
