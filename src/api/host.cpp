#include <tilefft/kernel/host.hpp>

#include "cpu/threads.hpp"

namespace tilefft::detail {

int host_threads(double cycles) {
  // Short work does not pay for asking the system.
  const int useful = cpu::useful_threads(cpu::max_threads, cycles);
  return useful == 1 ? 1 : std::min(useful, cpu::thread_count());
}

void host_ranges(int threads, std::int64_t count,
                 const std::function<void(std::int64_t, std::int64_t)>& body) {
  cpu::worker unused;  // The body has no way to reach it.
  cpu::parallel_ranges(
      unused, threads, count,
      [&](cpu::worker&, std::int64_t begin, std::int64_t end) { body(begin, end); });
}

}  // namespace tilefft::detail
