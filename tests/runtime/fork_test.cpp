// The library in the child of a fork, whatever the parent's other threads were doing.

#include <atomic>
#include <csignal>
#include <latch>
#include <semaphore>
#include <thread>

#include "runtime/child.hpp"
#include "runtime/common.hpp"
#include "runtime/heap.hpp"

// The child of a fork has its parent's memory but not its threads, so the scratch of those threads
// looks leaked there. LeakSanitizer asks this function whether to look.
static bool lost_threads = false;
extern "C" int __lsan_is_turned_off() { return lost_threads ? 1 : 0; }

namespace tilefft::test {
namespace {

using namespace std::chrono_literals;

constexpr direction forward = direction::forward, backward = direction::backward;

class forking : public fresh_cache {
 protected:
  void SetUp() override {
    if (!on_cpu) GTEST_SKIP() << "GPU drivers do not survive a fork";
    fresh_cache::SetUp();
    setenv("TILEFFT_NUM_THREADS", "3", 1);
  }
  void TearDown() override {
    unsetenv("TILEFFT_NUM_THREADS");
    fresh_cache::TearDown();
  }

  /// Makes a queue, plans both directions, borrows workspace and empties the cache.
  static void use_the_library() {
    const queue own(cpu_device());
    set_out_of_memory_hook([] {});
    const plan transform = descriptor<float, domain::real>({37, 20}).commit(own);
    std::vector<float> reals(740, 1);
    std::vector<complex> bins(407);
    transform.compute_forward(reals, bins);
    transform.compute_backward(bins, reals);
    EXPECT_NEAR(reals[739], 740, 1e-2);
    EXPECT_GT(get_plan_cache_info().misses, 0U);
    clear_plan_cache();
  }
};

TEST_F(forking, AfterAThreadedTransform) {
  const complex_descriptor fields({256, 512});
  EXPECT_EQ(check(fields, forward, target).fault, "");
  EXPECT_EQ(0, in_child([&] {
              EXPECT_EQ(check(fields, backward, target).fault, "");
              lost_threads = true;
              std::exit(HasFailure() ? 1 : 0);
            }));
  EXPECT_EQ(check(fields, forward, target).fault, "");
}

TEST_F(forking, WhileAnotherThreadIsStoppedAnywhere) {
  std::mt19937 random(std::stoi(environment("TILEFFT_TEST_SEED", "1")));
  int forks = 0;
  for (std::size_t spared = 0;; spared += spared < 30 ? 1 : 1 + random() % (spared / 8), ++forks) {
    std::binary_semaphore has_stopped(0), has_forked(0);
    bool was_stopped = false;
    const std::function<void()> stop = [&] {
      was_stopped = true;
      has_stopped.release();
      // It goes on by itself, since a fork waits for a thread that is changing a shared list.
      static_cast<void>(has_forked.try_acquire_for(20ms));
    };
    const std::jthread other([&] {
      interrupt_allocation(spared, &stop);
      use_the_library();
      interrupt_allocation(0, nullptr);
      if (!was_stopped) has_stopped.release();
    });
    has_stopped.acquire();
    if (!was_stopped) break;
    const int status = in_child(use_the_library);
    has_forked.release();
    ASSERT_EQ(status, 0) << "after " << spared << " allocations";
  }
  EXPECT_GT(forks, 30);
}

TEST_F(forking, WhileOtherThreadsPlanAndCall) {
  std::latch have_started(2);  // Starting a thread allocates where heap.cpp cannot guard it.
  const auto repeat = [&](const std::stop_token& stop) {
    have_started.count_down();
    while (!stop.stop_requested()) {
      use_the_library();
      std::this_thread::yield();
    }
  };
  const std::jthread first(repeat), second(repeat);
  have_started.wait();
  for (int i = 0; i < 20; ++i) {
    ASSERT_EQ(0, in_child([] {
                use_the_library();
                EXPECT_EQ(in_child(use_the_library), 0);
              }));
  }
}

TEST_F(forking, AfterThreadsHaveGoneIdle) {
  const plan transform = needs_workspace::fields().commit(target);
  needs_workspace arrays(target);
  const std::vector<float> result = arrays.run(transform);
  std::binary_semaphore has_run(0);
  std::latch may_end(1);
  std::vector<std::jthread> idle;
  for (int i = 0; i < 8; ++i) {
    idle.emplace_back([&] {
      arrays.run(transform);
      has_run.release();
      may_end.wait();
    });
    has_run.acquire();
  }
  // A new thread takes over the stack and the thread-local storage of a lost one.
  EXPECT_EQ(0, in_child([&] {
              std::thread([] {}).join();
              clear_plan_cache();
              EXPECT_EQ(get_plan_cache_info().workspace_bytes, 0U);
              std::thread([&] { EXPECT_TRUE(arrays.run(transform) == result); }).join();
            }));
  may_end.count_down();
}

/// A batch of transforms of ones, whose load callback calls `on_load` for each element.
struct observed_transform {
  static inline std::function<void()> on_load;
  static constexpr std::size_t length = 1000, batch = 256;

  explicit observed_transform(int threads)
      : transform(fields(threads).commit(queue(cpu_device()))) {}
  ~observed_transform() { on_load = nullptr; }

  static complex_descriptor fields(int threads) {
    complex_descriptor result({length});
    result.number_of_transforms = batch;
    result.max_threads = threads;
    result.forward_load = make_callback<complex>([](auto value, auto /*at*/) {
      if (on_load) on_load();
      return value;
    });
    return result;
  }

  [[nodiscard]] bool gives_the_right_result() const {
    const std::vector<complex> ones(length * batch, 1);
    std::vector<complex> bins(ones.size(), 7);
    transform.compute_forward(ones, bins);
    for (std::size_t i = 0; i < bins.size(); ++i) {
      if (!(std::abs(bins[i] - complex(i % length == 0 ? length : 0)) < 1e-2)) return false;
    }
    return true;
  }

  const plan transform;
};

TEST_F(forking, WhileAnotherThreadIsInsideATransform) {
  const observed_transform work(3);
  std::atomic_flag has_stopped;
  std::latch is_inside(1), has_forked(1);
  work.on_load = [&] {
    if (has_stopped.test() || has_stopped.test_and_set()) return;
    is_inside.count_down();
    has_forked.wait();
  };
  const std::jthread other([&] { EXPECT_TRUE(work.gives_the_right_result()); });
  is_inside.wait();
  EXPECT_EQ(0, in_child([&] { EXPECT_TRUE(work.gives_the_right_result()); }));
  has_forked.count_down();
}

TEST_F(forking, InACallbackOnOneThread) {
  const observed_transform work(1);
  pid_t child = -1;
  work.on_load = [&] {
    if (child == -1) child = fork_with_deadline();
  };
  EXPECT_TRUE(work.gives_the_right_result());
  if (child == 0) {
    use_the_library();
    end_child();
  }
  EXPECT_EQ(status_of(child), 0);
}

TEST_F(forking, InACallbackThatThreadsShareIsAnError) {
  const observed_transform work(2);
  const std::thread::id caller = std::this_thread::get_id();
  for (const bool on_caller : {true, false}) {
    // One thread forks while the other is half way through its share.
    pid_t child = -1;
    std::atomic_flag other_is_inside, has_forked;
    work.on_load = [&] {
      if (has_forked.test()) return;
      if ((std::this_thread::get_id() == caller) != on_caller) {
        other_is_inside.test_and_set();
        other_is_inside.notify_all();
        return has_forked.wait(false);
      }
      other_is_inside.wait(false);
      child = fork_with_deadline();
      has_forked.test_and_set();
      has_forked.notify_all();
    };
    try {
      EXPECT_TRUE(work.gives_the_right_result());
      EXPECT_NE(child, 0);
    } catch (const error& failure) {
      EXPECT_EQ(child, 0) << failure.what();
      EXPECT_TRUE(work.gives_the_right_result());
    }
    if (child == 0) end_child();
    // A helper has no caller to throw to, so it prints the error and aborts.
    const int status = status_of(child);
    EXPECT_TRUE(on_caller ? status == 0 : WTERMSIG(status) == SIGABRT) << status;
  }
}

using callback = fresh_cache;

TEST_F(callback, MayItselfRunATransform) {
  const observed_transform work(1);
  const queue host(cpu_device());
  std::vector<complex> in = noise(3 * 1009), out(in.size());
  std::size_t loads = 0;
  work.on_load = [&] {
    if (++loads % 50'000 != 500) return;
    complex_descriptor inner({1009});
    inner.complex_storage = complex_storage::split;
    auto* const parts = reinterpret_cast<float*>(in.data());
    auto* const results = reinterpret_cast<float*>(out.data());
    inner.commit(host).compute_forward(split(parts, parts + 1009), split(results, results + 1009));
  };
  EXPECT_TRUE(work.gives_the_right_result());
  EXPECT_NE(out[0], complex(0));
}

using forking_with_a_gpu = fresh_cache;

TEST_F(forking_with_a_gpu, GivesTheChildErrorsAndLeavesItTheCpu) {
  if (on_cpu) GTEST_SKIP() << "it needs a CUDA or OpenCL device";
  std::optional<queue> own(target.device());
  std::optional<plan> transform = complex_descriptor({60}).commit(*own);
  std::optional<buffer<complex>> in(std::in_place, *own, noise(60)), out(std::in_place, *own, 60);
  event last = transform->compute_forward(*in, *out);
  const std::vector<complex> result = out->to_host();

  const auto expect_refusal = [](const std::function<void()>& use) {
    try {
      use();
      ADD_FAILURE() << "the child used its parent's GPU";
    } catch (const device_error& failure) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "fork", failure.what());
    }
  };
  EXPECT_EQ(0, in_child([&] {
              expect_refusal([&] { transform->compute_forward(*in, *out).wait(); });
              expect_refusal([&] { transform->prepare(backward); });
              expect_refusal([&] { static_cast<void>(complex_descriptor({64}).commit(*own)); });
              expect_refusal([&] { static_cast<void>(out->to_host()); });
              expect_refusal([&] { out->write(result); });
              expect_refusal([&] { buffer<float>(*own, 1); });
              expect_refusal([&] { static_cast<void>(queue(target.device())); });
              expect_refusal([&] { own->wait(); });
              expect_refusal([&] { last.wait(); });
              last = {};
              transform.reset();
              in.reset();
              out.reset();
              own.reset();
              clear_plan_cache();
              EXPECT_EQ(check(complex_descriptor({60}), forward, queue(cpu_device())).fault, "");
            }));
  transform->compute_forward(*in, *out);
  EXPECT_TRUE(out->to_host() == result);
}

}  // namespace
}  // namespace tilefft::test
