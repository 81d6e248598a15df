// The plan cache, workspace, and running out of memory.

#include <atomic>
#include <latch>
#include <map>
#include <semaphore>
#include <thread>

#include "api/plan_cache.hpp"
#include "runtime/common.hpp"
#include "runtime/heap.hpp"
#include "support/access.hpp"

namespace tilefft::test {
namespace {

using plan_cache = fresh_cache;
using workspace = fresh_cache;
using memory_shortage = fresh_cache;

constexpr direction backward = direction::backward;

/// The workspace that a pool keeps for the plan.
std::size_t pooled_bytes(const plan& transform) {
  return runtime::workspace_pool::block_bytes(*detail::access::impl(transform.queue())->context,
                                              transform.workspace_bytes(backward));
}

bool is_hit(const auto& fields, const queue& target) {
  const std::uint64_t before = get_plan_cache_info().hits;
  static_cast<void>(fields.commit(target));
  return get_plan_cache_info().hits > before;
}

TEST_F(plan_cache, EveryFieldIsPartOfTheKey) {
  const queue host(cpu_device());
  const auto twice = [](auto value, auto) { return value + value; };
  std::vector<any_descriptor> all(14, complex_descriptor({4, 6}));
  all[1].lengths = {6, 4};
  all[2].lengths = {24};
  all[3].precision = scalar_type::float64;
  all[4].domain = domain::real;
  all[5].placement = placement::in_place;
  all[6].complex_storage = complex_storage::split;
  all[7].forward_strides = {1, 4};
  all[8].backward_distance = 30;
  all[9].number_of_transforms = 2;
  all[10].forward_scale = 2;
  all[11].forward_load = make_callback<complex>(twice);
  all[12].forward_load = make_callback<complex>(twice);
  all[13].max_workspace_bytes = 1 << 20;
  for (const auto& fields : all) EXPECT_FALSE(is_hit(fields, host));
  for (const auto& fields : all) EXPECT_TRUE(is_hit(fields, queue(cpu_device())));
  EXPECT_EQ(is_hit(all[0], target), on_cpu);

  const convolution_descriptor<float, domain::real> filter({40}, {5});
  EXPECT_FALSE(is_hit(filter, host));
  EXPECT_TRUE(is_hit(filter, host));
}

TEST_F(plan_cache, DropsTheLeastRecentlyUsedAndSparesPlansInUse) {
  set_plan_cache_limits({.plans = 2});
  const complex_descriptor a({4}), b({5}), c({6});
  const plan held = b.commit(target);
  EXPECT_FALSE(is_hit(a, target));
  EXPECT_TRUE(is_hit(b, target));
  EXPECT_TRUE(is_hit(a, target));
  EXPECT_FALSE(is_hit(c, target));
  EXPECT_TRUE(is_hit(a, target));
  EXPECT_THROW(is_hit(complex_descriptor({0}), target), invalid_configuration);
  EXPECT_EQ(get_plan_cache_info().plans, 2U);
  EXPECT_FALSE(is_hit(b, target));

  set_plan_cache_limits({.plans = 0});
  EXPECT_FALSE(is_hit(b, target));
  EXPECT_FALSE(is_hit(b, target));
  EXPECT_EQ(get_plan_cache_info().bytes, 0U);

  const buffer<complex> ones(target, std::vector<complex>(5, 1));
  buffer<complex> out(target, 5);
  held.compute_forward(ones, out);
  EXPECT_EQ(out.to_host()[0], complex(5));
}

TEST_F(plan_cache, CountsADirectionThatIsBuiltLater) {
  const complex_descriptor small({4}), large({1009});
  const plan first = large.commit(target);
  set_plan_cache_limits({.bytes = get_plan_cache_info().bytes});
  EXPECT_EQ(get_plan_cache_info().plans, 1U);
  first.prepare(backward);
  EXPECT_EQ(get_plan_cache_info().plans, 0U);

  EXPECT_FALSE(is_hit(small, target));
  EXPECT_FALSE(is_hit(complex_descriptor({100003}), queue(cpu_device())));
  EXPECT_TRUE(is_hit(small, target)) << "a plan past the limit must not push the others out";
}

TEST_F(plan_cache, AOneLineCallBuildsOnlyItsOwnDirection) {
  complex_descriptor same({4});
  same.forward_strides = same.backward_strides = {1};
  same.backward_scale = 0.25;
  buffer<complex> in(target, noise(4)), out(target, 4);
  ifft(target, {4}, {0}, in, out).wait();
  const std::size_t one_direction = get_plan_cache_info().bytes;
  EXPECT_TRUE(is_hit(same, target));
  EXPECT_GT(get_plan_cache_info().bytes, one_direction);
}

TEST_F(plan_cache, TheBackwardDirectionAloneHoldsNoMoreThanTheForward) {
  if (!on_cpu) GTEST_SKIP() << "it measures the host's heap";
  constexpr std::size_t prime = 10007;  // Its tables dwarf all else that a plan holds.
  const complex_descriptor fields({prime});
  const std::vector<complex> in = noise(prime);
  std::vector<complex> out(prime);
  const auto held_by = [](const auto& work) {
    work();  // The threads' scratch is made here, and stays.
    clear_plan_cache();
    const std::size_t before = heap_bytes();
    work();
    return heap_bytes() - before;
  };
  const auto expect_no_more = [](std::size_t bytes, std::size_t forward_bytes) {
    EXPECT_GT(bytes, prime * sizeof(complex));
    EXPECT_LT(bytes, forward_bytes + forward_bytes / 20);
  };
  expect_no_more(held_by([&] { static_cast<void>(fields.commit(target, backward)); }),
                 held_by([&] { static_cast<void>(fields.commit(target, direction::forward)); }));
  expect_no_more(held_by([&] { ifft(target, {prime}, {0}, in, out); }),
                 held_by([&] { fft(target, {prime}, {0}, in, out); }));
}

TEST_F(plan_cache, MemoryStaysBoundedOverThousandsOfLengths) {
  if (!on_cpu) GTEST_SKIP() << "it measures the host's heap";
  constexpr std::size_t limit = 2 << 20, slack = 256 << 10;
  set_plan_cache_limits({.plans = 10'000, .bytes = limit});
  static_cast<void>(complex_descriptor({3001}).commit(target));
  clear_plan_cache();
  const std::size_t before = heap_bytes();
  for (std::size_t length = 1; length <= 3000; ++length) {
    static_cast<void>(complex_descriptor({length}).commit(target));
    ASSERT_LE(get_plan_cache_info().bytes, limit);
    ASSERT_LE(heap_bytes(), before + limit + slack) << "at length " << length;
  }
  EXPECT_GT(heap_bytes(), before + limit / 2);
  clear_plan_cache();
  EXPECT_LE(heap_bytes(), before + (16 << 10));
}

TEST_F(plan_cache, WhatWasPlannedBeforeChangesNoBit) {
  if (!on_cpu) GTEST_SKIP() << "it would compile dozens of kernels";
  std::mt19937 random(5);
  std::vector<std::size_t> lengths(60);
  for (std::size_t& length : lengths) length = 2 + random() % (2U << random() % 14);
  const auto spectra = [&](std::size_t length, std::size_t batch) {
    std::vector<complex> values = noise(length * batch);
    fft(target, {batch, length}, {1}, values, values);
    return values;
  };
  std::vector<std::vector<complex>> warm;
  for (const std::size_t length : lengths) {
    spectra(length, 16);
    warm.push_back(spectra(length, 1 + length % 20));
  }
  for (std::size_t i = 0; i < lengths.size(); ++i) {
    clear_plan_cache();
    EXPECT_TRUE(spectra(lengths[i], 1 + lengths[i] % 20) == warm[i]) << lengths[i];
  }
}

/// A plan of length 1 takes until it is told to finish.
struct slow_plan : detail::cached_plan {
  static inline std::atomic<int> builds;
  static inline std::promise<void> begun, may_finish;

  slow_plan(const any_descriptor& fields, const std::shared_ptr<runtime::context>& /*context*/) {
    ++builds;
    if (fields.lengths[0] != 1) return;
    begun.set_value();
    may_finish.get_future().wait();
  }
  [[nodiscard]] std::size_t bytes() const override { return 1; }
};

TEST_F(plan_cache, ThreadsBuildAPlanOnceAndDoNotHoldUpOthers) {
  slow_plan::builds = 0;
  slow_plan::begun = {};
  slow_plan::may_finish = {};
  const auto find = [&](std::size_t length) {
    return detail::plan_cache::instance().find<slow_plan>(
        any_descriptor(complex_descriptor({length})), detail::access::impl(target)->context);
  };
  on_threads(5, [&](int thread) {
    if (thread > 0) {
      EXPECT_NE(find(1), nullptr);
      return;
    }
    slow_plan::begun.get_future().wait();
    EXPECT_NE(find(2), nullptr);
    clear_plan_cache();
    slow_plan::may_finish.set_value();
  });
  EXPECT_EQ(slow_plan::builds, 2);
}

TEST_F(plan_cache, ThreadsCommitRunResizeAndClear) {
  if (!on_cpu) GTEST_SKIP() << "it would compile hundreds of kernels";
  on_threads(4, [&](int thread) {
    std::mt19937 random(thread);
    for (int round = 0; round < 300; ++round) {
      const std::size_t length = random() % 9;
      if (length == 0) {
        EXPECT_THROW(is_hit(complex_descriptor({0}), target), invalid_configuration);
        set_plan_cache_limits({.plans = random() % 6});
        if (thread == 0) clear_plan_cache();
        continue;
      }
      std::vector<complex> spectrum(3 * (length / 2 + 1));
      std::vector<float> flat(3 * length);
      spectrum[0] = static_cast<float>(flat.size());
      irfft(target, {3, length}, {0, 1}, spectrum, flat);
      for (const float value : flat) ASSERT_NEAR(value, 1, 1e-6);
    }
  });
}

TEST_F(workspace, ThreadsOnOnePlanGiveTheBitsOfASerialRun) {
  const plan transform = needs_workspace::fields().commit(target);
  ASSERT_GT(transform.workspace_bytes(backward), 0U);
  std::vector<std::vector<float>> serial(4);
  for (int i = 0; i < 4; ++i) serial[i] = needs_workspace(target, i).run(transform);

  const int rounds = test_depth() <= depth::light ? 10 : 200;
  for (const bool own_queues : {false, true}) {
    on_threads(4, [&](int thread) {
      const queue on = own_queues ? queue(target.device()) : target;
      needs_workspace arrays(on, thread);
      for (int round = 0; round < rounds; ++round) {
        ASSERT_TRUE(arrays.run(transform, {.queue = on}) == serial[thread]) << "round " << round;
        if (thread == 0 && round % 8 == 0) clear_plan_cache();
      }
    });
  }
}

TEST_F(workspace, ComesFromTheCallOrThePool) {
  const plan transform = needs_workspace::fields().commit(target);
  const std::size_t bytes = transform.workspace_bytes(backward);
  needs_workspace arrays(target);
  buffer<std::byte> given(target, bytes);
  buffer<std::uint8_t> too_small(target, bytes - 1);
  const std::vector<float> result = arrays.run(transform, {.workspace = given});
  EXPECT_EQ(get_plan_cache_info().workspace_bytes, 0U);
  EXPECT_THROW(arrays.run(transform, {.workspace = too_small}), invalid_configuration);

  buffer<float> roomy(target, arrays.out.size() + bytes);
  EXPECT_THROW(transform.compute_backward(arrays.in, roomy, {.workspace = roomy}),
               invalid_configuration);

  EXPECT_TRUE(arrays.run(transform) == result);
  EXPECT_EQ(get_plan_cache_info().workspace_bytes, pooled_bytes(transform));
  clear_plan_cache();
  EXPECT_EQ(get_plan_cache_info().workspace_bytes, 0U);
}

TEST_F(workspace, IsSharedByThreadsThatRunInTurn) {
  const plan transform = needs_workspace::fields().commit(target);
  needs_workspace arrays(target);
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
  EXPECT_EQ(get_plan_cache_info().workspace_bytes, pooled_bytes(transform));
  may_end.count_down();
}

TEST_F(workspace, CountsTowardTheLimitUnlessAHeldPlanNeedsIt) {
  const auto idle_bytes = [] { return get_plan_cache_info().workspace_bytes; };
  const plan unrelated = complex_descriptor({4}).commit(target);
  std::optional<plan> held = needs_workspace::fields().commit(target);
  const std::size_t bytes = pooled_bytes(*held);
  const std::size_t both = get_plan_cache_info().bytes + bytes;
  needs_workspace arrays(target);
  const std::vector<float> result = arrays.run(*held);

  set_plan_cache_limits({.bytes = 0});
  EXPECT_EQ(idle_bytes(), bytes) << "a plan that is held keeps it, even outside the cache";
  held.reset();
  EXPECT_EQ(idle_bytes(), 0U);

  for (const std::size_t limit : {both, both - 1}) {
    set_plan_cache_limits({.bytes = limit});
    static_cast<void>(complex_descriptor({4}).commit(target));
    EXPECT_TRUE(arrays.run(needs_workspace::fields().commit(target)) == result);
    EXPECT_EQ(get_plan_cache_info().plans, 2U);
    EXPECT_EQ(idle_bytes(), limit == both ? bytes : 0);
  }
}

TEST_F(workspace, ThreadsLeaveItWithinTheLimit) {
  if (!on_cpu) GTEST_SKIP() << "it would compile dozens of kernels";
  constexpr std::size_t limit = 400 << 10;
  set_plan_cache_limits({.bytes = limit});
  on_threads(4, [&](int thread) {
    std::mt19937 random(thread);
    for (int round = 0; round < 30; ++round) {
      const std::size_t rows = 16 << random() % 6;
      std::vector<complex> spectrum(rows * 129);
      std::vector<float> flat(rows * 256);
      spectrum[0] = static_cast<float>(flat.size());
      irfft(target, {rows, 256}, {0, 1}, spectrum, flat);
      ASSERT_EQ(std::ranges::count(flat, 1.0F), std::ssize(flat));
    }
  });
  const plan_cache_info left = get_plan_cache_info();
  EXPECT_LE(left.bytes + left.workspace_bytes, limit);
}

class buffer_allocator : public workspace_allocator {
 public:
  void* allocate(std::size_t bytes, const queue& target) override {
    ++calls;
    if (refusals-- > 0) return nullptr;
    const buffer<std::uint8_t> block(target, bytes);
    return lent.emplace(block.native_handle(), block).first->first;
  }
  void deallocate(void* memory, std::size_t bytes, const queue& /*target*/) noexcept override {
    EXPECT_EQ(lent.at(memory).size(), bytes);
    lent.erase(memory);
  }

  int calls = 0, refusals = 0;
  std::map<void*, buffer<std::uint8_t>> lent;
};

TEST_F(workspace, ComesFromTheUsersAllocator) {
  const auto allocator = std::make_shared<buffer_allocator>();
  const plan transform = needs_workspace::fields().commit(target.with_allocator(allocator));
  needs_workspace arrays(target);
  const std::vector<float> result = arrays.run(transform);
  EXPECT_EQ(allocator->calls, 1);
  EXPECT_EQ(get_plan_cache_info().workspace_bytes, 0U);

  int hook_calls = 0;
  set_out_of_memory_hook([&] { ++hook_calls; });
  allocator->refusals = 3;
  try {
    arrays.run(transform);
    ADD_FAILURE() << "two refusals must fail the call";
  } catch (const out_of_memory& failure) {
    EXPECT_EQ(failure.bytes(), transform.workspace_bytes(backward));
  }
  EXPECT_TRUE(arrays.run(transform) == result);
  EXPECT_EQ(hook_calls, 2);
  EXPECT_TRUE(allocator->lent.empty());
  EXPECT_TRUE(arrays.run(transform, {.queue = target}) == result);
  EXPECT_EQ(allocator->calls, 5);
}

TEST_F(workspace, ACapTakesTheBatchInPieces) {
  any_descriptor fields = needs_workspace::fields(5);
  const std::size_t one = needs_workspace::fields(1).commit(target).workspace_bytes(backward);
  fields.max_workspace_bytes = 2 * one;
  EXPECT_LE(fields.commit(target).workspace_bytes(backward), 2 * one);
  EXPECT_EQ(check(fields, backward, target).fault, "");
  fields.max_workspace_bytes = 64;
  EXPECT_THROW(fields.commit(target).prepare(backward), invalid_configuration);
}

TEST_F(memory_shortage, DropsWhatIsIdleCallsTheHookAndSaysHowMuch) {
  const plan held = needs_workspace::fields().commit(target);
  needs_workspace arrays(target);
  const std::vector<float> result = arrays.run(held);
  static_cast<void>(complex_descriptor({4}).commit(target));

  constexpr std::size_t too_much = std::size_t{1} << 50;
  const failing_allocations spare_the_sanitizer(too_much, 0, failing_allocations::all);
  int hook_calls = 0;
  set_out_of_memory_hook([&] {
    ++hook_calls;
    EXPECT_EQ(get_plan_cache_info().plans, 1U);
    EXPECT_EQ(get_plan_cache_info().workspace_bytes, 0U);
    EXPECT_THROW(buffer<char>(target, too_much), out_of_memory);
  });
  try {
    const buffer<char> huge(target, too_much);
    ADD_FAILURE() << "a petabyte was allocated";
  } catch (const out_of_memory& failure) {
    EXPECT_EQ(failure.bytes(), too_much);
  }
  EXPECT_EQ(hook_calls, 1);
  EXPECT_TRUE(arrays.run(held) == result);
}

TEST_F(memory_shortage, EachAllocationFailsInTurn) {
  if (!on_cpu) GTEST_SKIP() << "a driver cannot be trusted with a failing operator new";
  const descriptor<float, domain::real> fields({67, 20});
  const std::vector<complex> in = noise(fields.input_count(backward));
  std::vector<float> out(fields.output_count(backward));
  const auto run = [&] { fields.commit(target).compute_backward(in, out); };
  run();
  const std::vector<float> expected = out;

  // One failure is made good. When all but the smallest go on failing, the error is ours.
  for (const bool lasting : {false, true}) {
    int refused = 0;
    for (std::size_t spared = 0, struck = 1; struck != 0; ++spared) {
      clear_plan_cache();
      std::ranges::fill(out, 0);
      // A new thread has none of the scratch that the CPU engine keeps.
      on_threads(1, [&](int) {
        try {
          const failing_allocations failures(lasting ? 600 : 0, spared,
                                             lasting ? failing_allocations::all : 1);
          run();
          struck = failures.has_struck() ? 1 : 0;
        } catch (const out_of_memory&) {
          ++refused;
          run();
        }
      });
      ASSERT_TRUE(out == expected) << "after " << spared << " allocations";
    }
    EXPECT_EQ(refused > 0, lasting);
  }
}

}  // namespace
}  // namespace tilefft::test
