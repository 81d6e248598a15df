#include <tilefft/kernel/host.hpp>

#include <algorithm>

#include "support/thread_pool.hpp"

namespace tilefft::detail {

int host_threads(double cycles) {
  // Short work does not pay for asking the system.
  const int useful = thread_pool::useful_threads(thread_pool::max_threads, cycles);
  return useful == 1 ? 1 : std::min(useful, thread_pool::thread_count());
}

void host_ranges(int threads, std::int64_t count,
                 const std::function<void(std::int64_t, std::int64_t)>& body) {
  if (threads <= 1 || count <= 1) return body(0, count);
  thread_pool::run_ranges(threads, count,
                          [&](thread_pool::helper_state* /*helper*/, std::int64_t begin,
                              std::int64_t end) { body(begin, end); });
}

}  // namespace tilefft::detail
