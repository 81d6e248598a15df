#pragma once

// What a thread brings to a transform, and loops that hand work to the thread pool.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "cpu/kernels/lookahead.hpp"
#include "cpu/search/machine.hpp"
#include "support/aligned.hpp"
#include "support/thread_pool.hpp"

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

/// thread_pool::run_ranges, where the calling thread works with `self`, and each of the pool's with
/// a worker that it keeps.
void run_on_pool(worker& self, int threads, std::int64_t count,
                 const std::function<void(worker&, std::int64_t begin, std::int64_t end)>& body);

/// Calls body(worker, begin, end) on ranges that cover [0, count), in no fixed order.
template <class Body>
void parallel_ranges(worker& self, int threads, std::int64_t count, const Body& body) {
  if (threads > 1 && count > 1) {
    run_on_pool(self, threads, count, std::cref(body));  // A reference allocates nothing.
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

/// Calls body(worker, begin, end) on the segments of [0, n), for element-wise work along a line.
template <class Body>
void each_segment(worker& self, int threads, std::int64_t n, const Body& body) {
  parallel_for(self, threads, (n + segment_points - 1) / segment_points,
               [&](worker& runner, std::int64_t i) {
                 body(runner, i * segment_points, std::min((i + 1) * segment_points, n));
               });
}

}  // namespace tilefft::cpu
