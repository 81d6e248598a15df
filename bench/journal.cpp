#include "bench/journal.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <system_error>

namespace tilefft::bench {
namespace {

/// Passes the journal's file descriptor across a restart.
constexpr const char* descriptor_variable = "TILEFFT_BENCH_JOURNAL";

char** program_arguments = nullptr;
thread_local outcome* attempting = nullptr;

/// Each restart adds a failure that is not tried again, so the restarts come to an end.
[[noreturn]] void fail_and_restart(outcome& result, std::string_view why) {
  static std::atomic_flag restarting;
  while (restarting.test_and_set()) pause();  // One fault is often seen by many threads.
  result.fail(why);
  execvp(program_arguments[0], program_arguments);
  _exit(EXIT_FAILURE);
}

void on_crash(int signal) {
  if (attempting != nullptr) fail_and_restart(*attempting, "it crashed");
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void outcome::fail(std::string_view why) {
  state = state::failed;
  reason = {};
  why.copy(reason.data(), reason.size() - 1);
}

journal::journal(std::size_t cases, char** arguments) {
  const char* const inherited = std::getenv(descriptor_variable);
  is_resumed_ = inherited != nullptr;
  int descriptor = is_resumed_ ? std::stoi(inherited) : -1;
  if (std::FILE* const file = is_resumed_ ? nullptr : std::tmpfile()) descriptor = fileno(file);
  const std::size_t bytes = cases * sizeof(case_record);
  void* const memory = ftruncate(descriptor, static_cast<off_t>(bytes)) == 0
                           ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                           : MAP_FAILED;
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot keep results in a temporary file");
  }
  records_ = {static_cast<case_record*>(memory), cases};
  setenv(descriptor_variable, std::to_string(descriptor).c_str(), 1);

  program_arguments = arguments;
  struct sigaction action {};
  action.sa_handler = on_crash;
  action.sa_flags = SA_NODEFER;  // A blocked signal would stay blocked after the restart.
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
}

void attempt(outcome& result, const std::function<void()>& step,
             const std::function<void()>& probe) {
  if (result.state == outcome::state::failed) return;
  attempting = &result;
  try {
    step();
  } catch (const std::exception& error) {
    try {
      probe();
    } catch (const std::exception&) {
      fail_and_restart(result, std::string("the device was lost: ") + error.what());
    }
    result.fail(error.what());
  }
  attempting = nullptr;
}

}  // namespace tilefft::bench
