#pragma once

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tilefft::os {

/// Lets the process's other threads go first. The calling thread still gets about a tenth of a
/// processor that it shares with one of them.
inline void lower_thread_priority() {
  constexpr int niceness = 10;
  // On Linux, each thread has a nice value of its own.
  const auto thread = static_cast<id_t>(syscall(SYS_gettid));
  setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + niceness);
}

}  // namespace tilefft::os
