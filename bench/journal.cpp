#include "bench/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>

#include "support/os/output_file.hpp"

namespace tilefft::bench {
namespace {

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

/// A temporary file with no name. It stays open across a restart, which finds its descriptor in an
/// environment variable.
struct lasting_file {
  explicit lasting_file(const std::string& name) {
    const std::string variable = "TILEFFT_BENCH_" + name;
    const char* const inherited = std::getenv(variable.c_str());
    is_inherited = inherited != nullptr;
    std::FILE* const file = is_inherited ? nullptr : std::tmpfile();
    if (!is_inherited && file == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make a temporary file");
    }
    descriptor = is_inherited ? std::stoi(inherited) : fileno(file);
    setenv(variable.c_str(), std::to_string(descriptor).c_str(), 1);
  }

  int descriptor;
  bool is_inherited;
};

/// The attempts that are running, and how long each has lasted.
struct attempt_ages {
  std::mutex mutex;
  std::map<outcome*, std::chrono::seconds> of;
};

attempt_ages& ages() {
  static auto* const instance = new attempt_ages;  // The watching thread outlives main.
  return *instance;
}

void set_attempt(outcome* result) {
  const std::lock_guard lock(ages().mutex);
  ages().of.erase(attempting);
  attempting = result;
  if (result != nullptr) ages().of[result] = {};
}

}  // namespace

void outcome::fail(std::string_view why) {
  state = state::failed;
  reason = {};
  why.copy(reason.data(), reason.size() - 1);
}

journal::journal(std::size_t cases, char** arguments) {
  const lasting_file file("JOURNAL");
  is_resumed_ = file.is_inherited;
  const std::size_t bytes = cases * sizeof(case_record);
  // Reserving the space turns a full disk into this error, and not into a crash of some contender.
  errno = posix_fallocate(file.descriptor, 0, static_cast<off_t>(bytes));
  void* const memory =
      errno == 0 ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.descriptor, 0)
                 : MAP_FAILED;
  if (memory == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot keep results in a temporary file");
  }
  records_ = {static_cast<case_record*>(memory), cases};

  program_arguments = arguments;
  struct sigaction action {};
  action.sa_handler = on_crash;
  action.sa_flags = SA_NODEFER;  // A blocked signal would stay blocked after the restart.
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    sigaction(signal, &action, nullptr);
  }
}

std::string read_once(const std::string& name, const std::function<std::string()>& read) {
  const lasting_file file(name);
  const std::string path = "/dev/fd/" + std::to_string(file.descriptor);
  if (!file.is_inherited) os::output_file(path).write({read()});
  std::ifstream kept(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(kept), {}};
}

void limit_attempts_to(std::chrono::seconds limit) {
  std::thread([limit] {
    // Counting ticks, not reading a clock, leaves out any time for which the run was suspended.
    for (constexpr std::chrono::seconds tick(1);;) {
      std::this_thread::sleep_for(tick);
      const std::lock_guard lock(ages().mutex);
      for (auto& [result, age] : ages().of) {
        if ((age += tick) > limit) {
          fail_and_restart(*result, "it took more than " + std::to_string(limit.count()) +
                                        " s; if it was not hung, raise --timeout");
        }
      }
    }
  }).detach();
}

void attempt(outcome& result, const std::function<void()>& step,
             const std::function<void()>& probe) {
  if (result.state == outcome::state::failed) return;
  set_attempt(&result);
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
  set_attempt(nullptr);
}

}  // namespace tilefft::bench
