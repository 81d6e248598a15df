#include "cpu/threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <charconv>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <string_view>
#include <system_error>
#include <thread>

#include <tilefft/error.hpp>

#include "support/log.hpp"
#include "support/message.hpp"

namespace tilefft::cpu {
namespace {

/// One call of share().
struct job {
  const std::function<void(worker&, std::int64_t, std::int64_t)>& body;
  std::int64_t count;
  std::int64_t chunk;
  std::atomic<std::int64_t> next{0};
  std::fenv_t rounding{};  ///< The caller's, so that every thread gives the same bits.
  std::atomic_flag failed{};
  std::exception_ptr failure{};

  void work() noexcept {
    try {
      for (std::int64_t begin = next.fetch_add(chunk); begin < count;
           begin = next.fetch_add(chunk)) {
        body(this_worker(), begin, std::min(begin + chunk, count));
      }
    } catch (...) {
      if (!failed.test_and_set()) failure = std::current_exception();
    }
    finish_streaming();
  }
};

/// Threads that sleep until there is a job. A pool is never destroyed, so nothing waits at exit.
class pool {
 public:
  /// Does the job, with up to this many helpers if no other job has them.
  void run(job& task, int helpers) {
    std::unique_lock lock(mutex_);
    const bool shared = job_ == nullptr;
    if (shared) {
      grow(helpers);
      job_ = &task;
      openings_ = helpers;
    }
    lock.unlock();
    for (int i = 0; shared && i < helpers; ++i) wanted_.notify_one();
    task.work();
    if (!shared) return;
    lock.lock();
    openings_ = 0;  // A helper that is still waking is not waited for.
    finished_.wait(lock, [&] { return working_ == 0; });
    job_ = nullptr;
  }

 private:
  void grow(int size) {
    try {
      for (; size_ < size; ++size_) std::thread([this] { serve(); }).detach();
    } catch (const std::system_error&) {
      return;  // The system gives no more threads; those that exist do the work.
    }
  }

  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);;) {
      wanted_.wait(lock, [&] { return openings_ > 0; });
      --openings_;
      ++working_;
      job& task = *job_;
      lock.unlock();
      std::fesetenv(&task.rounding);
      task.work();
      lock.lock();
      if (--working_ == 0) finished_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable wanted_, finished_;
  job* job_ = nullptr;
  int size_ = 0, openings_ = 0, working_ = 0;
};

pool& process_pool() {
  // A forked child has none of the threads, and may find the mutex locked: it starts a new pool.
  static pool* const instance = [] {
    auto* const made = new pool;
    pthread_atfork(nullptr, nullptr, [] { new (&process_pool()) pool; });
    return made;
  }();
  return *instance;
}

int allowed_processors() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, max_threads);
}

}  // namespace

worker& this_worker() {
  thread_local worker self;
  return self;
}

int thread_count() {
  const std::string_view text = environment("TILEFFT_NUM_THREADS");
  if (text.empty()) return allowed_processors();
  int count = 0;
  const char* const end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  if (end != text.data() + text.size() || count < 1 || count > max_threads) {
    throw invalid_configuration(message("TILEFFT_NUM_THREADS is \"", text,
                                        "\"; it must be a number from 1 to ", max_threads));
  }
  return count;
}

int useful_threads(int threads, double cycles) {
  constexpr double cycles_to_repay_waking = 150e3;
  return static_cast<int>(std::clamp<double>(cycles / cycles_to_repay_waking, 1, threads));
}

void share(int threads, std::int64_t count,
           const std::function<void(worker&, std::int64_t, std::int64_t)>& body) {
  constexpr int chunks_per_thread = 16;  // Enough to even out threads that start late.
  job task{body, count, std::max<std::int64_t>(count / threads / chunks_per_thread, 1)};
  std::fegetenv(&task.rounding);
  process_pool().run(task, static_cast<int>(std::min<std::int64_t>(threads, count)) - 1);
  if (task.failure) std::rethrow_exception(task.failure);
}

}  // namespace tilefft::cpu
