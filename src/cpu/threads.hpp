#pragma once

#include <cstdint>
#include <functional>

#include "cpu/aligned.hpp"

namespace tilefft::cpu {

/// Memory that grows to the largest size asked of it, and keeps no contents.
class scratch {
 public:
  template <class T>
  T* get(std::int64_t count) {
    const std::size_t bytes = static_cast<std::size_t>(count) * sizeof(T);
    if (bytes > bytes_.size()) bytes_ = aligned_array<std::byte>(bytes);
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  aligned_array<std::byte> bytes_;
};

/// What each thread keeps between calls.
struct worker {
  scratch tile;   ///< For the tile at hand.
  scratch lines;  ///< For whole lines, while their tiles come and go.
};

worker& this_worker();

inline constexpr int max_threads = 1024;

/// TILEFFT_NUM_THREADS, or else the processors that this thread may run on.
int thread_count();

/// As many of `threads` as work of this many cycles repays the waking of.
int useful_threads(int threads, double cycles);

/// Hands out ranges that cover [0, count) to the calling thread and to some of the pool's. Where
/// another call has the pool, this thread does all the work. Rethrows what `body` throws.
void share(int threads, std::int64_t count,
           const std::function<void(worker&, std::int64_t begin, std::int64_t end)>& body);

/// Calls body(worker, i) for each i in [0, count), in no fixed order.
template <class Body>
void parallel_for(worker& self, int threads, std::int64_t count, const Body& body) {
  const auto range = [&body](worker& runner, std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) body(runner, i);
  };
  if (threads > 1 && count > 1) {
    share(threads, count, range);
  } else {
    range(self, 0, count);
  }
}

}  // namespace tilefft::cpu
