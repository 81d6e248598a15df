#include "runtime/background_compile.hpp"

#include <deque>
#include <optional>
#include <system_error>
#include <thread>
#include <utility>

#include "runtime/process_exit.hpp"
#include "support/log.hpp"
#include "support/os/processors.hpp"
#include "support/os/thread_priority.hpp"

namespace tilefft::runtime {
namespace {

/// Each holds the text of a kernel, and so many take several seconds.
constexpr std::size_t most_waiting = 32;

/// Guarded by the state_lock.
struct backlog {
  std::deque<std::weak_ptr<background_compile>> waiting;
  /// The fork depth of the process in which the thread runs, if it does.
  std::optional<unsigned> served_at;
};

backlog& the_backlog() {
  return os::made_once([] { return backlog(); });
}

/// Null if there is none, and the thread must then end.
std::shared_ptr<background_compile> take_next() {
  backlog& work = the_backlog();
  const os::state_lock lock;
  while (!work.waiting.empty() && !is_exiting()) {
    std::shared_ptr<background_compile> next = work.waiting.front().lock();
    work.waiting.pop_front();
    if (next) return next;
  }
  work.served_at.reset();
  return nullptr;
}

}  // namespace

std::shared_ptr<background_compile> background_compile::start(std::shared_ptr<context> home,
                                                              kernel_source source) {
  auto made = std::make_shared<background_compile>(std::move(home), std::move(source));
  backlog& work = the_backlog();
  {
    const os::state_lock lock;
    std::erase_if(work.waiting, [](const auto& each) { return each.expired(); });
    if (work.waiting.size() >= most_waiting) return nullptr;
    work.waiting.push_back(made);
    if (std::exchange(work.served_at, os::fork_depth()) == os::fork_depth()) return made;
  }
  note_compiler_use();  // So that the exit waits even for the first compile of the process.
  try {
    // It must not be bound to the caller's one processor.
    std::thread([processors = os::processor_set::available_to(os::current_thread())] {
      processors.apply_to(os::current_thread());
      serve();
    }).detach();
  } catch (const std::system_error&) {
    const os::state_lock lock;
    work.served_at.reset();
    return nullptr;
  }
  return made;
}

bool background_compile::is_serving() {
  const backlog& work = the_backlog();
  const os::state_lock lock;
  return work.served_at == os::fork_depth();
}

void background_compile::serve() {
  os::lower_thread_priority();
  for (;;) {
    const auto exit_waits = hold_up_exit();
    const std::shared_ptr<background_compile> next = take_next();
    if (!next) return;
    next->run();
  }
}

void background_compile::run() {
  if (is_taken_.exchange(true)) return;
  try {
    promise_.set_value(home_->compile_ahead(source));
  } catch (const std::exception& failure) {
    promise_.set_exception(std::current_exception());
    log_line("compile", "failed in the background: ", failure.what());
  }
}

std::shared_ptr<kernel> background_compile::finish(std::chrono::duration<double> patience) {
  return is_taken_.exchange(true) && wait_for(patience) ? result_.get()() : home_->compile(source);
}

}  // namespace tilefft::runtime
