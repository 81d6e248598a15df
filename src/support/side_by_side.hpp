#pragma once

#include <cstddef>
#include <future>
#include <vector>

namespace tilefft {

/// Runs work(0) on this thread and the others up to work(count - 1) on one new thread each, waits
/// for all, and passes on what one throws. It suits a few jobs of a millisecond or more, which
/// should not start the thread pool.
void side_by_side(std::size_t count, const auto& work) {
  std::vector<std::future<void>> others;
  for (std::size_t i = 1; i < count; ++i) others.push_back(std::async([&work, i] { work(i); }));
  if (count > 0) work(0);
  for (std::future<void>& job : others) job.get();
}

}  // namespace tilefft
