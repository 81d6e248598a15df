#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace tilefft::os {

/// Whether the calling thread is the one that the process began with.
inline bool is_main_thread() { return syscall(SYS_gettid) == getpid(); }

}  // namespace tilefft::os
