// When a kernel is compiled, and when it is interpreted. The rule runs on estimates, so the
// stand-in driver, which takes no time, sees the choices that a real one would.

#include <atomic>
#include <random>
#include <thread>

#include "runtime/background_compile.hpp"
#include "runtime/child.hpp"
#include "runtime/stand_in/fixture.hpp"
#include "support/os/shared_library.hpp"

namespace tilefft::test {
namespace {

constexpr direction forward = direction::forward;
/// Far more calls than it takes to repay a compile.
constexpr int many_calls = 100'000;

bool has_begun_slow_compile() {
  const os::shared_library nvrtc("NVRTC", {"libnvrtc.so.13"});
  return *static_cast<const std::atomic<bool>*>(nvrtc.find("has_begun_slow_compile"));
}

class deferred : public stand_in {
 protected:
  /// The interpreter is built first, so every later load is that of a compiled transform.
  deferred() {
    fft(sm_90, {2}, {0}, in, out);
    first_load = driver.loads;
  }
  ~deferred() override { unsetenv("STAND_IN_COMPILER"); }

  [[nodiscard]] plan commit(std::size_t length, std::size_t batch = 1) const {
    complex_descriptor fields({length});
    fields.number_of_transforms = batch;
    return fields.commit(sm_90, forward, compilation::deferred);
  }
  void call(const plan& transform) {
    transform.compute_forward(in, out);
    finish_all();
  }
  [[nodiscard]] int compiles() const { return driver.loads - first_load; }
  static bool is_interpreted(const plan& transform) {
    return transform.explain().find("interpreted") != std::string::npos;
  }
  /// How many calls run before the plan is compiled.
  int calls_until_compiled(const plan& transform) {
    int calls = 0;
    for (const int before = compiles(); compiles() == before && calls < many_calls; ++calls) {
      call(transform);
    }
    return calls;
  }

  buffer<complex> in{sm_90, std::size_t{1} << 31}, out{sm_90, std::size_t{1} << 31};
  int first_load = 0;
};

TEST_F(deferred, AShapeThatIsUsedADozenTimesCostsNoCompile) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const std::size_t rows = 1 + random() % 4, columns = 2 + random() % (2 << random() % 16);
    for (int use = 0; use < 12; ++use) fft(sm_90, {rows, columns}, {0, 1}, in, out);
    finish_all();
    ASSERT_EQ(compiles(), 0) << rows << " x " << columns;
    clear_plan_cache();
    first_load = driver.loads + 1;  // That dropped the interpreter too.
  }
}

TEST_F(deferred, AShapeThatStaysInUseIsCompiledOnce) {
  const plan transform = commit(1000, 100);
  EXPECT_TRUE(is_interpreted(transform));
  const int calls = calls_until_compiled(transform);
  EXPECT_GT(calls, 12);
  EXPECT_LT(calls, many_calls);
  EXPECT_FALSE(is_interpreted(transform));
  for (int i = 0; i < calls; ++i) call(transform);
  EXPECT_EQ(compiles(), 1);
}

TEST_F(deferred, ACallThatWouldTakeLongerThanACompileWaitsForIt) {
  EXPECT_EQ(calls_until_compiled(commit(1024, 1 << 21)), 1);
}

TEST_F(deferred, CommitAndPrepareCompileWhatTheCacheHoldsInterpreted) {
  const plan first = commit(360), second = commit(500);
  ASSERT_TRUE(is_interpreted(first) && is_interpreted(second));
  static_cast<void>(complex_descriptor({360}).commit(sm_90));
  EXPECT_FALSE(is_interpreted(first));
  second.prepare(forward);
  EXPECT_FALSE(is_interpreted(second));
  EXPECT_EQ(compiles(), 2);
}

TEST_F(deferred, ANewBatchSizeAllocatesNothing) {
  call(commit(512, 2));
  const int allocations = driver.allocations;
  for (std::size_t batch = 3; batch < 40; ++batch) call(commit(512, batch));
  EXPECT_EQ(driver.allocations, allocations);
}

TEST_F(deferred, AFailedCompileIsThrownOnceAndThenExplained) {
  const plan transform = commit(1000, 100);
  setenv("STAND_IN_COMPILER", "broken", 1);
  EXPECT_THROW(calls_until_compiled(transform), device_error);
  const int launches = driver.launches;
  call(transform);
  EXPECT_EQ(driver.launches, launches + 1);
  EXPECT_NE(transform.explain().find("failed to compile"), std::string::npos);
}

TEST_F(deferred, AChildDoesNotWaitAtExitForItsParentsCompile) {
  const plan transform = commit(1000, 100);
  setenv("STAND_IN_COMPILER", "slow", 1);
  while (!runtime::background_compile::is_serving()) call(transform);
  EXPECT_TRUE(is_interpreted(transform));
  EXPECT_EQ(in_child([] { std::exit(0); }), 0);
  transform.prepare(forward);
  EXPECT_FALSE(is_interpreted(transform));
}

TEST_F(deferred, TheExitWaitsForTheCompileThatIsRunning) {
  const auto exit_during_compile = [&] {
    const plan transform = commit(1000, 100);
    setenv("STAND_IN_COMPILER", "slow", 1);
    while (!runtime::background_compile::is_serving()) call(transform);
    while (!has_begun_slow_compile()) std::this_thread::yield();
    std::exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exit_during_compile(), testing::ExitedWithCode(0), "the slow compile is done");
}

TEST_F(deferred, ThousandsOfShapesLeaveNothingBehind) {
  constexpr std::size_t limit = 4 << 20;
  clear_plan_cache();
  set_plan_cache_limits({.plans = 10'000, .bytes = limit});
  const int held = driver.allocations - driver.frees;
  for (std::size_t length = 2; length < 2000; ++length) {
    call(commit(length));
    ASSERT_LE(get_plan_cache_info().bytes, limit);
  }
  set_plan_cache_limits({});
  clear_plan_cache();
  EXPECT_EQ(driver.allocations - driver.frees, held);
}

}  // namespace
}  // namespace tilefft::test
