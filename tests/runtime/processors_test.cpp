// Which processors the CPU's threads run on.

#include <dlfcn.h>
#include <sched.h>

#include <atomic>
#include <thread>

#include "cpu/fft/worker.hpp"
#include "runtime/child.hpp"
#include "runtime/common.hpp"

namespace tilefft::test {
namespace {

/// How many processors a thread may run on; 0 stands for the calling thread.
int processors_of(pid_t thread) {
  cpu_set_t mask{};
  sched_getaffinity(thread, sizeof mask, &mask);
  return CPU_COUNT(&mask);
}

void pin_this_thread() {
  cpu_set_t one{};
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
}

/// Shares a job with one of the pool's threads, and tells how many processors that may run on.
int processors_of_helper() {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> count = 0;
  cpu::parallel_for(cpu::this_worker(), 2, 2, [&](cpu::worker& /*self*/, std::int64_t /*i*/) {
    if (std::this_thread::get_id() == caller) return count.wait(0);
    count = processors_of(0);
    count.notify_all();
  });
  return count;
}

/// Each test runs in a child, which has a new pool and may change its affinity.
class processors : public fresh_cache {
 protected:
  void SetUp() override {
    if (!on_cpu) GTEST_SKIP() << "it is about the CPU's threads";
    unsetenv("TILEFFT_NUM_THREADS");
    threads = thread_pool::thread_count();
    if (threads < 2) GTEST_SKIP() << "it needs two processors";
  }

  const int all = processors_of(0);
  int threads = 0;
};

TEST_F(processors, APinnedCallerDoesNotConfineThePool) {
  EXPECT_EQ(0, in_child([&] {
              std::thread([&] {
                pin_this_thread();
                EXPECT_EQ(thread_pool::thread_count(), threads);
                EXPECT_EQ(processors_of_helper(), all);
                EXPECT_EQ(processors_of(0), 1);
              }).join();
            }));
}

TEST_F(processors, ThePoolFollowsTheMaskOfTheProcess) {
  EXPECT_EQ(0, in_child([&] {
              cpu_set_t whole;
              ASSERT_EQ(sched_getaffinity(0, sizeof whole, &whole), 0);
              for (int round = 0; round < 2; ++round) {
                pin_this_thread();  // As taskset does.
                EXPECT_EQ(thread_pool::thread_count(), 1);
                EXPECT_EQ(processors_of_helper(), 1);
                ASSERT_EQ(sched_setaffinity(0, sizeof whole, &whole), 0);
                EXPECT_EQ(processors_of_helper(), all);
              }
            }));
}

TEST_F(processors, OpenmpsBindingDoesNotConfineThePool) {
  constexpr int no_runtime = 77;
  const int status = in_child([&] {
    setenv("OMP_PROC_BIND", "true", 1);
    EXPECT_EQ(thread_pool::thread_count(), threads);
    if (dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL) == nullptr) _exit(no_runtime);
    ASSERT_EQ(processors_of(0), 1);
    EXPECT_EQ(thread_pool::thread_count(), threads);
    EXPECT_EQ(processors_of_helper(), all);
    EXPECT_EQ(processors_of(0), 1);
  });
  if (WEXITSTATUS(status) == no_runtime) GTEST_SKIP() << "it needs libgomp";
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace tilefft::test
