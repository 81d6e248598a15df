// The library while a process or a thread ends.

#include <pthread.h>

#include <cstdlib>
#include <thread>

#include "runtime/common.hpp"

namespace tilefft::test {
namespace {

class at_the_end : public fresh_cache {
 protected:
  at_the_end() { testing::GTEST_FLAG(death_test_style) = "threadsafe"; }
};

/// Transforms that use a thread's scratch, workspace and the pool of threads.
class repeated_work {
 public:
  explicit repeated_work(const queue& target) : target_(target), first_results_(results()) {}

  /// Runs them again. Memory that the library has freed is first taken and marked, so that a write
  /// to it shows even without a sanitizer.
  [[nodiscard]] bool is_repeatable() const {
    std::vector<std::vector<char>> own;
    own.reserve(64);
    for (int i = 0; i < 64; ++i) own.emplace_back(4096 << i % 5, 7);
    const auto is_intact = [](const auto& bytes) {
      return std::ranges::count(bytes, 7) == std::ssize(bytes);
    };
    return results() == first_results_ && std::ranges::all_of(own, is_intact);
  }

 private:
  [[nodiscard]] std::vector<std::vector<complex>> results() const {
    std::vector<std::vector<complex>> all;
    for (const std::size_t length : {1000, 65536, 1 << 18}) {
      buffer<complex> in(target_, noise(length)), out(target_, length);
      fft(target_, {length}, {0}, in, out);
      all.push_back(out.to_host());
      if (target_.device().backend() != backend::cpu) break;
    }
    return all;
  }

  queue target_;
  std::vector<std::vector<complex>> first_results_;
};

const repeated_work* work_at_exit = nullptr;

void repeat_or_fail() {
  if (!work_at_exit->is_repeatable()) std::_Exit(1);
  static_cast<void>(std::fputs("repeated;", stderr));
}

TEST_F(at_the_end, AnAtexitHandlerTransforms) {
  const auto leave = [&] {
    setenv("TILEFFT_NUM_THREADS", "3", 1);
    work_at_exit = new repeated_work(target);
    ASSERT_EQ(std::atexit(repeat_or_fail), 0);
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "repeated;");
}

/// Made before main, and so destroyed after all that the library or a driver makes later.
struct survivor {
  ~survivor() {
    if (repeats) repeat_or_fail();
  }
  bool repeats = false;
  std::optional<plan> transform;
  std::optional<needs_workspace> arrays;
  event last;
} after_main;

TEST_F(at_the_end, TheDestructorOfAStaticTransforms) {
  if (!on_cpu) GTEST_SKIP() << "a GPU's driver has shut down by then";
  const auto leave = [&] {
    work_at_exit = new repeated_work(target);
    after_main.repeats = true;
    std::exit(0);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "repeated;");
}

TEST_F(at_the_end, PlansMayStillBeAlive) {
  const auto leave = [&] {
    const queue own(target.device());
    after_main.transform = needs_workspace::fields().commit(own);
    after_main.arrays.emplace(own);
    static const plan local = complex_descriptor({60}).commit(own);
    after_main.last =
        after_main.transform->compute_backward(after_main.arrays->in, after_main.arrays->out);
    after_main.last.wait();
    clear_plan_cache();
  };
  EXPECT_EXIT((leave(), std::exit(0)), testing::ExitedWithCode(0), "");
}

TEST_F(at_the_end, AThreadTransformsInItsDestructors) {
  if (!on_cpu) GTEST_SKIP() << "a GPU's driver may have let go of the thread by then";
  struct repeater {
    static void repeat(void* work) {
      EXPECT_TRUE(static_cast<const repeated_work*>(work)->is_repeatable());
    }
    ~repeater() { repeat(work); }
    void* work;
  };
  repeated_work work(target);
  pthread_key_t key{};
  ASSERT_EQ(pthread_key_create(&key, repeater::repeat), 0);
  std::thread([&] {
    thread_local const repeater older_than_the_scratch{&work};
    pthread_setspecific(key, &work);
    EXPECT_TRUE(work.is_repeatable());
  }).join();
  pthread_key_delete(key);
}

}  // namespace
}  // namespace tilefft::test
