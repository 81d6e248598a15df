// Each kind of access, on global and on local memory, against plain loops.

#include <algorithm>
#include <bit>
#include <utility>

#include "kernel/common.hpp"

namespace tilefft::test {
namespace {

constexpr int item_count = 12;
/// A masked lane gets this offset, where any access would fault.
constexpr std::int64_t wild = std::int64_t{1} << 45;

/// Some memory, and the values that the items should read from it, in turn.
template <class T>
struct scene {
  /// Each item has `share` values of the memory to itself.
  explicit scene(int share) : share(share), before(random_values<T>(random, share * item_count)) {}

  /// For each item, the byte offsets of `count` runs of values in its share. Every third is wild.
  std::vector<std::int64_t> offsets(int count, int run = 1) {
    std::vector<std::int64_t> bytes(count * item_count);
    for (std::int64_t& offset : bytes) {
      offset = random() % 3 == 0 ? wild : random() % (share / run) * run * sizeof(T);
    }
    return bytes;
  }

  /// Runs body(item, its share, see, parameters...) on global memory, and on a copy in local
  /// memory.
  void check(const auto& body, const auto&... arguments) const {
    const int seen_by_item = static_cast<int>(seen.size()) / item_count;
    const auto kernel = [&](auto group, auto global, auto copy, auto local, auto out,
                            auto... rest) {
      const auto move = [&](auto from, auto to) {
        group.phase([&](auto item) {
          item.repeat(share, [&](auto turn) {
            const auto i = turn * item_count + item.id();
            scalar_store(to + i, scalar_load(from + i));
          });
        });
      };
      move(copy, local);
      group.barrier();
      group.phase([&](auto item) {
        auto next = out + item.id() * seen_by_item;
        const auto see = [&](const auto& values) {
          values.copy_to(next);
          next += values.size;
        };
        for (const auto memory : {global, local}) {
          body(item, memory + item.id() * share, see, rest...);
          next += seen_by_item * (item_count - 1);
        }
      });
      group.barrier();
      move(local, copy);
    };
    buffer<T> global = on_device(before), copy = on_device(before);
    buffer<T> out(test_queue(), 2 * seen.size());
    launch(test_queue(), groups(1, item_count), kernel, global, copy,
           local_memory<T>(before.size()), out, arguments...);
    std::vector<T> twice = seen;
    twice.insert(twice.end(), seen.begin(), seen.end());
    EXPECT_TRUE(holds(out, twice)) << to_string(element_type_of<T>());
    EXPECT_TRUE(holds(global, after));
    EXPECT_TRUE(holds(copy, after));
  }

  std::mt19937_64 random = seeded_random();
  int share;
  std::vector<T> before, after = before, seen;
};

template <class T, int N>
void check_blocks() {
  constexpr int share = (3 * N + 31) / 16 * 16, last = (share - N) / 16 * 16;
  scene<T> test(share);
  for (int item = 0; item < item_count; ++item) {
    T* const own = &test.after[item * share];
    std::copy_n(std::vector<T>(own, own + N).begin(), N, own + N + 1);
    if (item % 2 == 0) std::copy_n(std::vector<T>(own + 1, own + N + 1).begin(), N, own + last);
    for (int i = 0; i < N; ++i) test.seen.push_back(item < 5 ? own[N + i] : T{});
    test.seen.push_back(own[last + N - 1]);
  }
  test.check([=](auto item, auto own, auto see) {
    auto block = item.variable(simd<T, N>{});
    block.copy_from(own, overaligned<16>);
    block.copy_to(own + N + 1);
    block_store(own + last, block_load<N>(own + 1), overaligned<16>, item.id() % 2 == 0);
    see(block_load<N>(own + select(item.id() < 5, N, wild), vector_aligned, item.id() < 5));
    see(broadcast<1>(scalar_load(own + last + N - 1)));
  });
}

TEST(access, blocks_of_any_size_and_alignment) {
  check_blocks<std::uint8_t, 47>();
  check_blocks<half, 12>();
  check_blocks<double, 3>();
}

template <class T, int N>
void check_gather_and_scatter() {
  scene<T> test(N);
  const auto offsets = test.offsets(N);
  for (int item = 0; item < item_count; ++item) {
    T* const own = &test.after[item * N];
    const std::int64_t* const at = &offsets[item * N];
    for (int i = 0; i < N; ++i) test.seen.push_back(at[i] == wild ? 7 : own[at[i] / sizeof(T)]);
    for (int i = 0; i < N; ++i) {
      if (at[i] != wild) own[at[i] / sizeof(T)] = i;
    }
    for (int i = 0; i < N; ++i) test.seen.push_back(own[N - 1 - i]);
  }
  test.check(
      [=](auto item, auto own, auto see, auto all_offsets) {
        const auto at = block_load<N>(all_offsets + item.id() * N);
        see(gather(own, at, at != wild, 7));
        scatter(own, at, iota<T, N>(), at != wild);
        see(gather(own + (N - 1), iota<std::int8_t, N>(0, -int{sizeof(T)})));
      },
      on_device(offsets));
}

TEST(access, masked_lanes_of_gather_and_scatter_touch_nothing) {
  check_gather_and_scatter<std::int16_t, 11>();
  check_gather_and_scatter<double, 4>();
}

template <class T, channels Read, channels Written>
void check_pixels() {
  constexpr int n = 3;
  scene<T> test(4 * n);
  const auto offsets = test.offsets(n, 4);
  for (int item = 0; item < item_count; ++item) {
    const auto each = [&](channels named, const auto& visit) {
      for (int k = 0; k < 4 * n; ++k) {
        const std::int64_t at = offsets[item * n + k % n];
        if ((static_cast<int>(named) >> k / n & 1) == 0) continue;
        visit(at == wild ? nullptr : &test.after[item * 4 * n + at / sizeof(T) + k / n]);
      }
    };
    each(Read, [&](const T* value) { test.seen.push_back(value ? *value : 0); });
    T lane = 0;
    each(Written, [&](T* value) {
      ++lane;
      if (value != nullptr) *value = lane;
    });
  }
  test.check(
      [=](auto item, auto own, auto see, auto all_offsets) {
        const auto at = block_load<n>(all_offsets + item.id() * n);
        see(gather_rgba<Read>(own, at, at != wild, vector_aligned));
        constexpr int lanes = n * std::popcount(static_cast<unsigned>(Written));
        scatter_rgba<Written>(own, at, iota<T, lanes>(1), at != wild, vector_aligned);
      },
      on_device(offsets));
}

TEST(access, pixels_come_channel_by_channel) {
  check_pixels<float, channels::rgba, channels::g | channels::a>();
  check_pixels<std::uint8_t, channels::r | channels::b | channels::a, channels::rgba>();
}

TEST(access, rectangles_hang_over_every_edge) {
  constexpr int columns = 4, rows = 2, pitch = 9, height = 5;
  scene<std::int16_t> test(pitch * height);
  // x, y and the surface's width: inside, past each edge and corner, far away, and no surface.
  std::vector<int> places{0, 0, 7, 3, 3, 7, -1,          -1,         7,
                          5, 4, 7, 1, 1, 0, -2000000000, 2000000000, 7};
  while (places.size() < 3 * item_count) {
    for (const int range : {12, 8, 8}) places.push_back(static_cast<int>(test.random() % range));
    places.end()[-3] -= columns, places.end()[-2] -= rows;
  }
  for (int item = 0; item < item_count; ++item) {
    const int x = places[3 * item], y = places[3 * item + 1], width = places[3 * item + 2];
    const auto at = [&](int i, bool clamps) -> std::int16_t* {
      const int column = x + i % columns, row = y + i / columns;
      const int u = std::max(std::min(column, width - 1), 0), v = std::clamp(row, 0, height - 1);
      const bool exists = width > 0 && (clamps || (u == column && v == row));
      return exists ? &test.after[(item * height + v) * pitch + u] : nullptr;
    };
    for (const bool clamps : {false, true}) {
      for (int i = 0; i < columns * rows; ++i)
        test.seen.push_back(at(i, clamps) ? *at(i, clamps) : 0);
    }
    for (int i = 0; i < columns * rows; ++i) {
      if (at(i, false)) *at(i, false) = i;
    }
  }
  test.check(
      [=](auto item, auto own, auto see, auto all_places) {
        const auto place = block_load<3>(all_places + 3 * item.id());
        const surface image(own, place[2], height, pitch * sizeof(std::int16_t));
        see(block_load_2d<columns, rows>(image, place[0], place[1]));
        see(block_load_2d<columns, rows, edge::clamp>(image, place[0], place[1]));
        block_store_2d<columns>(image, place[0], place[1], iota<std::int16_t, columns * rows>());
      },
      on_device(places));
}

template <class T>
T updated(atomic_op what, T old, T operand, T expected) {
  using enum atomic_op;
  using wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  const auto bits = [](T x) { return std::bit_cast<detail::unsigned_t<sizeof(T)>>(x); };
  switch (what) {
    case load: return old;
    case inc: return wrapping(old) + 1;
    case dec: return wrapping(old) - 1;
    case add: return wrapping(old) + operand;
    case sub: return wrapping(old) - operand;
    case min: return std::min(old, operand);
    case max: return std::max(old, operand);
    case bit_and: return bits(old) & bits(operand);
    case bit_or: return bits(old) | bits(operand);
    case bit_xor: return bits(old) ^ bits(operand);
    case compare_exchange: return bits(old) == bits(expected) ? operand : old;
    default: return operand;
  }
}

/// Each operation has two values of its own, and three lanes, so that some lanes meet.
template <class T, atomic_op... Ops>
void check_atomics() {
  constexpr int n = 3, share = 2 * sizeof...(Ops);
  scene<T> test(share);
  auto offsets = test.offsets(n);
  for (std::int64_t& offset : offsets) offset = offset == wild ? wild : offset % (2 * sizeof(T));
  const auto operands = random_values<T>(test.random, n * item_count);
  for (int item = 0; item < item_count; ++item) {
    T* pair = &test.after[item * share];
    for (const atomic_op what : {Ops...}) {
      const T expected = pair[0];
      for (int i = item * n; i < item * n + n; ++i) {
        T masked = 0;
        T& value = offsets[i] == wild ? masked : pair[offsets[i] / sizeof(T)];
        test.seen.push_back(std::exchange(value, updated(what, value, operands[i], expected)));
      }
      pair += 2;
    }
  }
  test.check(
      [=](auto item, auto pair, auto see, auto all_offsets, auto all_operands) {
        const auto at = block_load<n>(all_offsets + item.id() * n);
        const auto operand = block_load<n>(all_operands + item.id() * n);
        const auto apply = [&]<atomic_op Op>(std::integral_constant<atomic_op, Op>) {
          if constexpr (Op == atomic_op::compare_exchange) {
            const auto expected = atomic_update<atomic_op::load>(pair, 0);
            see(atomic_update<Op>(pair, at, expected, operand, at != wild));
          } else if constexpr (Op < atomic_op::store) {
            see(atomic_update<Op>(pair, at, at != wild));
          } else {
            see(atomic_update<Op>(pair, at, operand, at != wild));
          }
          pair += 2;
        };
        (apply(std::integral_constant<atomic_op, Ops>()), ...);
      },
      on_device(offsets), on_device(operands));
}

TEST(access, atomics_apply_lane_after_lane) {
  using enum atomic_op;
  check_atomics<std::int32_t, load, inc, dec, store, add, sub, min, max, bit_and, bit_or, bit_xor,
                exchange, compare_exchange>();
  check_atomics<std::uint64_t, dec, sub, min, max, bit_xor, compare_exchange>();
  check_atomics<float, load, store, add, sub, min, max, compare_exchange>();
  check_atomics<std::uint32_t, inc, sub, min, max>();
  check_atomics<std::int64_t, load, inc, store, add, min, max, bit_and, bit_or, exchange>();
  check_atomics<double, load, exchange, add, sub, min, max, compare_exchange>();
}

}  // namespace
}  // namespace tilefft::test
