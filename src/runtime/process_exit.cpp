#include "runtime/process_exit.hpp"

#include <atomic>
#include <cstdlib>

#include <tilefft/error.hpp>

#include "support/os/main_thread.hpp"

namespace tilefft::runtime {
namespace {

std::atomic<bool> is_exiting = false;

/// `exit` destroys the thread_local objects of its thread before it runs any handler, and nothing
/// else destroys those of the main thread.
struct exit_watch {
  ~exit_watch() { is_exiting = true; }
};

bool watch_main_thread() noexcept {
  if (!os::is_main_thread()) return false;
  thread_local const exit_watch watch;
  return true;
}

[[maybe_unused]] const bool is_watched_from_the_start = watch_main_thread();

}  // namespace

void check_compilers_remain() {
  if (!is_exiting) return;
  throw device_error(
      "the process is exiting, and the device's compiler may be gone; make the same call once "
      "before main returns, so that its kernels are ready");
}

// Any thread may call `exit`. Handlers run last first, so this one precedes the destructors of all
// that the compiler has made so far.
void note_compiler_use() {
  watch_main_thread();
  static_cast<void>(std::atexit([] { is_exiting = true; }));
}

}  // namespace tilefft::runtime
