#pragma once

// Reductions and scans on the CPU. `at(i)` gives element i. The brackets fall by blocks of a fixed
// length, so the bits of a result do not depend on the number of threads.

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

#include <tilefft/kernel/host.hpp>

namespace tilefft::detail::primitives::host {

inline constexpr std::int64_t block_length = 1 << 14;

/// Calls body(block, begin, end) for each block of [first, last), in no fixed order.
template <class Body>
void for_each_block(int threads, std::int64_t first, std::int64_t last, const Body& body) {
  host_ranges(threads, (last - first + block_length - 1) / block_length,
              [&](std::int64_t from, std::int64_t to) {
                for (std::int64_t block = from; block < to; ++block) {
                  const std::int64_t begin = first + block * block_length;
                  body(block, begin, std::min(begin + block_length, last));
                }
              });
}

/// The sum of a range that is not empty. Reals go four at a time, so that they do not wait for one
/// chain of results. Integers go in loops of a fixed length, which compilers vectorise even at -O2.
template <class At, class Op>
auto fold(std::int64_t begin, std::int64_t end, At at, Op op) {
  auto total = at(begin++);
  if constexpr (std::is_integral_v<decltype(total)>) {
    for (; begin + 256 <= end; begin += 256) {
      for (int i = 0; i < 256; ++i) total = op(total, at(begin + i));
    }
  } else {
    for (; begin + 4 <= end; begin += 4) {
      total = op(total, op(op(at(begin), at(begin + 1)), op(at(begin + 2), at(begin + 3))));
    }
  }
  for (; begin < end; ++begin) total = op(total, at(begin));
  return total;
}

/// Calls put(i, before, through) for each i of a range, with the sums that end before it and with
/// it. Returns what `fold` would.
template <class Sum, class At, class Op, class Put>
Sum scan_block(Sum before, std::int64_t begin, std::int64_t end, At at, Op op, Put put) {
  const auto step = [&](std::int64_t i) {
    const Sum term = at(i), through = op(before, term);
    put(i, std::exchange(before, through), through);
    return term;
  };
  Sum total = step(begin++);
  for (; begin + 4 <= end; begin += 4) {
    const Sum a = at(begin), b = at(begin + 1), c = at(begin + 2), d = at(begin + 3);
    const Sum two = op(a, b), four = op(two, op(c, d));
    const Sum first = op(before, a), second = op(before, two), third = op(second, c),
              fourth = op(before, four);
    put(begin, before, first);
    put(begin + 1, first, second);
    put(begin + 2, second, third);
    put(begin + 3, third, fourth);
    before = fourth;
    total = op(total, four);
  }
  for (; begin < end; ++begin) total = op(total, step(begin));
  return total;
}

/// The sum of `start` and of all before each block of [first, last), and then the sum of all.
template <class Sum, class At, class Op>
std::vector<Sum> block_prefixes(int threads, Sum start, std::int64_t first, std::int64_t last,
                                const At& at, const Op& op) {
  std::vector<Sum> sums((last - first + block_length - 1) / block_length + 1, start);
  for_each_block(threads, first, last,
                 [&](std::int64_t block, std::int64_t begin, std::int64_t end) {
                   sums[block + 1] = fold(begin, end, at, op);
                 });
  for (std::size_t i = 1; i < sums.size(); ++i) sums[i] = op(sums[i - 1], sums[i]);
  return sums;
}

template <class Sum, class At, class Op>
Sum reduce(Sum start, std::int64_t first, std::int64_t last, const At& at, const Op& op) {
  return block_prefixes(host_threads(last / 2.0), start, first, last, at, op).back();
}

template <class Sum, class At, class Op, class Put>
void scan(Sum start, std::int64_t first, std::int64_t last, const At& at, const Op& op,
          const Put& put) {
  if (const int threads = host_threads(static_cast<double>(last)); threads > 1) {
    const std::vector<Sum> before = block_prefixes(threads, start, first, last, at, op);
    return for_each_block(threads, first, last,
                          [&](std::int64_t block, std::int64_t begin, std::int64_t end) {
                            scan_block(before[block], begin, end, at, op, put);
                          });
  }
  for_each_block(1, first, last, [&](std::int64_t /*block*/, std::int64_t begin, std::int64_t end) {
    start = op(start, scan_block(start, begin, end, at, op, put));
  });
}

}  // namespace tilefft::detail::primitives::host
