#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace tilefft::bench {

inline std::size_t core_count() { return std::max(1U, std::thread::hardware_concurrency()); }

/// Calls body(i) for each i below `count`. No thread outlives the call, to disturb a timing.
inline void parallel_for(std::size_t count, std::size_t threads,
                         const std::function<void(std::size_t)>& body) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) body(i);
  };
  std::vector<std::future<void>> helpers;
  for (std::size_t t = 1; t < std::min(threads, count); ++t) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& helper : helpers) helper.get();
}

/// Cuts [0, count) into one range for each thread, and calls body(begin, end) on each.
inline void parallel_ranges(std::size_t count, std::size_t threads,
                            const std::function<void(std::size_t, std::size_t)>& body) {
  const std::size_t pieces = std::min(count, threads);
  parallel_for(pieces, pieces,
               [&](std::size_t i) { body(count * i / pieces, count * (i + 1) / pieces); });
}

}  // namespace tilefft::bench
