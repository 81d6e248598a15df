// Kernels written by hand in the IR, for what the transforms do not use.

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include <tilefft/buffer.hpp>

#include "ir/index.hpp"
#include "ir/memory.hpp"
#include "launch/submission.hpp"
#include "support/access.hpp"
#include "support/test_queue.hpp"

namespace tilefft::ir {
namespace {

constexpr int threads = 64;

/// Runs two groups of what `write(code, memory, limits)` makes, and returns the memory.
template <class T>
std::vector<T> after(const std::vector<T>& before, const auto& write) {
  const queue& on = test::test_queue();
  const buffer<T> memory(on, before);
  detail::submit(on, {}, [&](detail::submission& call) {
    const auto kernel =
        call.kernel(testing::UnitTest::GetInstance()->current_test_info()->name(), [&] {
          builder code("test", threads);
          write(code, add_pointer(code), call.limits());
          return code.kernel();
        });
    call.launch(*kernel, 2, std::array{detail::argument_of(memory.native_handle())});
  });
  return memory.to_host();
}

TEST(ir, fields_move_at_every_alignment) {
  std::vector<std::uint8_t> bytes(512);
  std::iota(bytes.begin(), bytes.end(), 1);
  const std::vector<field> fields{{type::int8, 0},    {type::uint8, 1}, {type::half, 2},
                                  {type::float32, 4}, {type::int64, 8}, {type::int16, 16}};
  std::vector<std::uint8_t> expected = bytes;
  const auto place = [](int power) { return 64 * (power + 1) + (16 >> power); };
  for (int power = 0; power <= 4; ++power) {
    std::copy_n(&bytes[1 << power], 18, &expected[place(power)]);
  }
  EXPECT_EQ(expected, after(bytes, [&](builder& code, pointer memory, const device_limits&) {
              const value first = equals(code.thread() + code.group(), 0);
              for (int power = 0; power <= 4; ++power) {
                const std::vector<value> values =
                    load(memory + (1 << power), fields, 1 << power, first);
                store(memory + place(power), fields, values, 16 >> power, first);
              }
            }));
}

TEST(ir, atomics_count_every_thread) {
  const std::vector<std::int64_t> result = after(
      std::vector<std::int64_t>(5), [](builder& code, pointer memory, const device_limits& device) {
        using enum atomic_operation;
        const value thread = code.thread(), always = code.boolean(true), first = equals(thread, 0);
        const pointer local = allocate_local(code, 4);
        store(local, code.real(0, type::float32), first);
        code.barrier();
        atomic(device, add, local, convert(thread, type::float32), always);
        code.barrier();
        atomic(device, add, memory, convert(load(local, type::float32, first), type::int64), first);
        atomic(device, min, memory + 8, convert(-thread, type::int64), thread < 10);
        atomic(device, max, memory + 16, convert(thread, type::float64), always);
        atomic(device, bit_or, memory + 24,
               code.integer(1, type::int64) << convert(thread, type::int64), always);
        atomic(device, compare_exchange, memory + 32, code.integer(7, type::int32), always,
               code.integer(0, type::int32));
      });
  EXPECT_EQ(result,
            (std::vector<std::int64_t>{2 * 2016, -9, std::bit_cast<std::int64_t>(63.0), -1, 7}));
}

TEST(ir, loops_change_variables) {
  const auto result = after(
      std::vector<std::uint32_t>(threads), [](builder& code, pointer memory, const device_limits&) {
        const variable rest(code.thread(), {0, threads}), total(code.integer(0, type::uint32));
        code.forever([&] {
          code.leave_if(equals(rest.get(), 0));
          code.repeat(rest.get(), [&](value turn) {
            total.set(total.get() + code.apply(operation::pop_count, convert(turn, type::uint32)));
          });
          rest.set(rest.get() / 2);
        });
        store(memory + code.thread() * 4, total.get(), equals(code.group(), 0));
      });
  for (unsigned thread = 0; thread < threads; ++thread) {
    unsigned total = 0;
    for (unsigned rest = thread; rest > 0; rest /= 2) {
      for (unsigned turn = 0; turn < rest; ++turn) total += std::popcount(turn);
    }
    EXPECT_EQ(result[thread], total);
  }
}

TEST(ir, lanes_read_each_other) {
  if (!detail::access::impl(test::test_queue().device())->limits.has_sub_groups) {
    GTEST_SKIP() << "the device has no sub-groups";
  }
  const auto result = after(std::vector<std::uint32_t>(4), [](builder& code, pointer memory,
                                                              const device_limits&) {
    using enum lane_operation;
    const value own = convert(code.thread(), type::uint32);
    const std::array found{code.across_lanes(shuffle, own, code.integer(9)),
                           code.across_lanes(shuffle_down, own, code.integer(2)),
                           code.across_lanes(ballot, own < 36), code.across_lanes(match, own >> 2)};
    code.fence(scope::device);
    store(memory, packed(type::uint32, 4), found, 16,
          equals(code.thread(), 37) && equals(code.group(), 0));
  });
  EXPECT_EQ(result, (std::vector<std::uint32_t>{41, 39, 0xf, 0xf0}));
}

}  // namespace
}  // namespace tilefft::ir
