#pragma once

// A compiler makes its static objects as it needs them, and so destroys them before an exit handler
// or a static destructor that the user registered earlier. It would crash if that called it again.

#include <mutex>

#include "support/os/fork.hpp"

namespace tilefft::runtime {

/// Whether the process has begun to exit.
bool is_exiting();

/// Throws device_error once the process has begun to exit. Call it before a compiler is used.
void check_compilers_remain();

/// Call it after a compiler was used.
void note_compiler_use();

/// Makes the exit wait, before it destroys any compiler, until this lock is released. One thread
/// can hold it at a time. The child of a fork does not wait for its parent's threads.
std::unique_lock<os::fork_aware_mutex> hold_up_exit();

}  // namespace tilefft::runtime
