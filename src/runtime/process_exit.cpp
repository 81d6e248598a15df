#include "runtime/process_exit.hpp"

#include <atomic>
#include <cstdlib>

#include <tilefft/error.hpp>

#include "support/os/main_thread.hpp"

namespace tilefft::runtime {
namespace {

std::atomic<bool> has_exit_begun = false;
constinit os::fork_aware_mutex exit_guard;

void begin_exit() {
  has_exit_begun = true;
  // A compiler that meets a fatal error may itself call `exit`.
  if (!exit_guard.is_locked_by_this_thread()) exit_guard.wait_until_unlocked();
}

/// `exit` destroys the thread_local objects of its thread before it runs any handler, and nothing
/// else destroys those of the main thread.
struct exit_watch {
  ~exit_watch() { begin_exit(); }
};

bool watch_main_thread() noexcept {
  if (!os::is_main_thread()) return false;
  thread_local const exit_watch watch;
  return true;
}

[[maybe_unused]] const bool is_watched_from_the_start = watch_main_thread();

}  // namespace

bool is_exiting() { return has_exit_begun; }

void check_compilers_remain() {
  if (!is_exiting()) return;
  throw device_error(
      "the process is exiting, and the device's compiler may be gone; make the same call once "
      "before main returns, so that its kernels are ready");
}

// Any thread may call `exit`. Handlers run last first, so this one precedes the destructors of all
// that the compiler has made so far.
void note_compiler_use() {
  watch_main_thread();
  static_cast<void>(std::atexit(begin_exit));
}

std::unique_lock<os::fork_aware_mutex> hold_up_exit() { return std::unique_lock(exit_guard); }

}  // namespace tilefft::runtime
