#pragma once

// The primitives are tested against the standard library, on seeded random input.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include <tilefft/primitives.hpp>

#include "primitives/emulator.hpp"
#include "support/depth.hpp"
#include "support/test_queue.hpp"

namespace primitives_test {

namespace tf = tilefft;
using std::int64_t, std::uint32_t, std::uint64_t, std::vector;
using tf::test::depth;
using complex = std::complex<double>;

inline const tf::queue& queue() {
  static const auto* const instance = new tf::queue(
      tf::test::environment("TILEFFT_TEST_DEVICE") == "emulator" ? tf::test::emulated_cuda_queue()
                                                                 : tf::test::test_queue());
  return *instance;
}

inline bool reaches(depth level) { return tf::test::test_depth() >= level; }
inline bool is_on(tf::backend backend) { return queue().device().backend() == backend; }

/// Around the ends of small and of default tiles, and then long enough for many groups or threads.
inline vector<std::size_t> sizes() {
  if (!reaches(depth::light)) return {1, 417};
  vector<std::size_t> list{0, 1, 2, 96, 97, 1000, 7169, 20011};
  if (reaches(depth::gpu)) list.insert(list.end(), {31, 192, 4096, 7680, 16385, 100003});
  if (reaches(depth::full)) list.push_back(is_on(tf::backend::cpu) ? 500009 : 3200003);
  return list;
}

/// Tiles so small that short input takes the paths of long input, in several launches.
template <class Config>
Config small(Config config = {}) {
  config.block_size = config.block_size.value_or(32);
  config.items_per_thread = config.items_per_thread.value_or(3);
  config.size_limit = 5000;
  return config;
}

inline vector<tf::radix_sort_config> radix_configs() {
  using config = tf::radix_sort_config;
  return {small(config{.block_size = 64, .merge_sort_limit = 0}),
          {.merge_sort_limit = 0},
          {},
          {.prefix = tf::prefix_method::reduce_then_scan, .radix_bits = 3, .merge_sort_limit = 0},
          {.algorithm = tf::block_algorithm::local_memory, .merge_sort_limit = 0}};
}

/// Calls test(count, options) for each size. Below the depth `gpu`, which has time for more
/// kernels, only with the first config. The CPU has no use for more than one.
template <class Config>
void for_each_case(const vector<Config>& configs, const auto& test) {
  for (std::size_t c = 0;
       c < (reaches(depth::gpu) && !is_on(tf::backend::cpu) ? configs.size() : 1); ++c) {
    for (const std::size_t count : sizes()) {
      SCOPED_TRACE(testing::Message() << count << " elements, config " << c);
      test(count, tf::primitive_options<Config>{configs[c]});
    }
  }
}

/// Each from 64 random bits.
template <class Make>
auto random_values(std::size_t count, const Make& make) {
  static std::mt19937_64 random(8);
  vector<decltype(make(uint64_t{}))> values(count);
  for (auto& value : values) value = make(random());
  return values;
}

template <class T>
vector<T> random_integers(std::size_t count, uint64_t mask = ~uint64_t{0}) {
  return random_values(count, [&](uint64_t bits) { return static_cast<T>(bits & mask); });
}

/// An array on the device, `shift` elements into a buffer whose other bytes must not change.
template <class T>
class guarded {
 public:
  explicit guarded(std::size_t count, std::size_t shift = 0)
      : all_(queue(), filled(count + shift + 40)), shift_(shift), count_(count) {}
  explicit guarded(const vector<T>& values, std::size_t shift = 0) : guarded(values.size(), shift) {
    all_.write(values, shift);
  }

  tf::slice<T> operator*() { return tf::slice(all_).subslice(shift_, count_); }

  /// Compares bits, since NaN equals nothing. T has no padding, or else `==`.
  void expect(const vector<T>& wanted) const {
    vector<T> whole = filled(all_.size());
    std::ranges::copy(wanted, whole.begin() + shift_);
    const vector<T> got = all_.to_host();
    if (std::memcmp(got.data(), whole.data(), got.size() * sizeof(T)) == 0) return;
    const auto same = [](const T& a, const T& b) {
      if constexpr (std::equality_comparable<T> && !std::is_floating_point_v<T>) return a == b;
      return std::ranges::equal(std::as_bytes(std::span(&a, 1)), std::as_bytes(std::span(&b, 1)));
    };
    const auto first = std::ranges::mismatch(got, whole, same).in1;
    EXPECT_TRUE(first == got.end())
        << "element " << first - got.begin() - static_cast<int64_t>(shift_) << " is wrong";
  }

 private:
  static vector<T> filled(std::size_t count) {
    vector<T> values(count);
    std::memset(static_cast<void*>(values.data()), 0x5a, count * sizeof(T));
    return values;
  }

  tf::buffer<T> all_;
  std::size_t shift_, count_;
};

/// x -> a x + b, modulo 2^32 and 2^16. Composition is associative, but does not commute.
using affine = tf::tuple<uint32_t, std::uint16_t>;
inline constexpr auto compose = [](auto f, auto g) {
  return tf::tuple{f.first * g.first, f.second * g.first + g.second};
};
inline affine composed(affine f, affine g) {
  return {f.first * g.first, static_cast<std::uint16_t>(f.second * g.first + g.second)};
}
inline affine any_affine(uint64_t bits) {
  return {static_cast<uint32_t>(bits | 1), static_cast<std::uint16_t>(bits >> 32)};
}

/// The widest value there is.
using wide = tf::tuple<tf::tuple<complex, complex, complex, complex>,
                       tf::tuple<complex, complex, complex, complex>>;
inline wide any_wide(uint64_t bits) {
  const complex z(static_cast<double>(bits % 16), static_cast<double>(bits >> 60));
  return {{z, -z, z * z, 1}, {2, z + 1.0, std::conj(z), z * 3.0}};
}

template <class Error = tf::invalid_configuration>
void expect_refusal(const std::string& words, const auto& call) {
  try {
    call();
    ADD_FAILURE() << "no error about: " << words;
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

}  // namespace primitives_test
