// The primitives against the standard library, on seeded random input.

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

namespace {

namespace tf = tilefft;
using std::int64_t, std::uint32_t, std::uint64_t, std::vector;
using tf::test::depth;
using complex = std::complex<double>;

const tf::queue& queue() {
  static const auto* const instance = new tf::queue(
      tf::test::environment("TILEFFT_TEST_DEVICE") == "emulator" ? tf::test::emulated_cuda_queue()
                                                                 : tf::test::test_queue());
  return *instance;
}

bool reaches(depth level) { return tf::test::test_depth() >= level; }
bool is_on(tf::backend backend) { return queue().device().backend() == backend; }

/// Around the ends of small and of default tiles, and then long enough for many groups or threads.
vector<std::size_t> sizes() {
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
constexpr auto compose = [](auto f, auto g) {
  return tf::tuple{f.first * g.first, f.second * g.first + g.second};
};
affine composed(affine f, affine g) {
  return {f.first * g.first, static_cast<std::uint16_t>(f.second * g.first + g.second)};
}
affine any_affine(uint64_t bits) {
  return {static_cast<uint32_t>(bits | 1), static_cast<std::uint16_t>(bits >> 32)};
}

/// The widest value there is.
using wide = tf::tuple<tf::tuple<complex, complex, complex, complex>,
                       tf::tuple<complex, complex, complex, complex>>;
wide any_wide(uint64_t bits) {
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

TEST(transform, maps_one_input) {
  for_each_case<tf::transform_config>(
      {{}, small<tf::transform_config>()}, [](std::size_t count, const auto& options) {
        const auto values = random_values(
            count, [](uint64_t bits) { return std::complex<float>(bits % 100, bits >> 58); });
        vector<float> wanted(count);
        std::ranges::transform(values, wanted.begin(), [](auto z) { return std::norm(z); });
        guarded in(values);
        guarded<float> out(count);
        tf::transform(
            queue(), *in, *out, [](auto z) { return tf::norm(z); }, options);
        out.expect(wanted);
      });
}

TEST(transform, maps_two_unaligned_inputs_in_place) {
  for_each_case<tf::transform_config>(
      {small<tf::transform_config>(), {}}, [](std::size_t count, const auto& options) {
        auto shorts = random_integers<std::int16_t>(count);
        const auto bytes = random_integers<std::int8_t>(count);
        guarded first(shorts, 1);
        guarded second(bytes, 3);
        const auto mix = [](auto a, auto b) { return a ^ b * 3; };
        tf::transform(queue(), *first, *second, *first, mix, options);
        std::ranges::transform(shorts, bytes, shorts.begin(), mix);
        first.expect(shorts);
      });
}

TEST(transform, sees_each_new_capture) {
  guarded values(vector{1, 2});
  int factor = 0;
  for (const int next : {2, 5}) {
    factor = next;
    tf::transform(queue(), *values, *values, [&factor](auto x) { return x * factor; });
  }
  values.expect({10, 20});
}

TEST(transform, takes_native_memory_and_waits_for_another_queue) {
  const tf::queue first(queue().device()), second(queue().device());
  if (tf::test::environment("TILEFFT_TEST_DEVICE") == "emulator")
    GTEST_SKIP() << "its queues share nothing";
  tf::buffer values(second, vector(1000, 1));
  void* const handle = values.native_handle();
  const tf::slice native = is_on(tf::backend::opencl)
                               ? tf::slice<int>(static_cast<_cl_mem*>(handle), 1000)
                               : tf::slice(std::span(static_cast<int*>(handle), 1000));
  const auto twice = [](auto x) { return x * 2; };
  const tf::event earlier = tf::transform(first, native, native, twice);
  tf::transform(second, values, values, twice, {.wait_for = {earlier}});
  EXPECT_EQ(values.to_host(), vector(1000, 4));
}

TEST(reduce, keeps_the_order) {
  using config = tf::reduce_config;
  const config other{.block_size = 96,
                     .load_method = tf::access_method::transpose,
                     .algorithm = tf::block_algorithm::local_memory};
  for_each_case<config>(
      {small<config>(), {}, small(other)}, [](std::size_t count, const auto& options) {
        const auto values = random_values(count, any_affine);
        guarded in(values);
        guarded<affine> out(1);
        tf::reduce(queue(), *in, *out, {3, 4}, compose, options);
        out.expect({std::accumulate(values.begin(), values.end(), affine{3, 4}, composed)});
      });
}

TEST(reduce, widens_and_needs_no_identity) {
  for_each_case<tf::reduce_config>({{}}, [](std::size_t count, const auto& options) {
    const auto values = random_integers<std::int8_t>(count);
    guarded in(values, 5);
    guarded<int64_t> out(1);
    tf::reduce(queue(), *in, *out, std::plus(), options);
    out.expect(count == 0 ? vector<int64_t>()
                          : vector{std::accumulate(values.begin(), values.end(), int64_t{0})});
  });
}

vector<tf::scan_config> scan_configs() {
  using enum tf::access_method;
  const tf::scan_config other{.block_size = 96,
                              .items_per_thread = 4,
                              .load_method = direct,
                              .store_method = direct,
                              .prefix = tf::prefix_method::reduce_then_scan};
  return {
      small<tf::scan_config>(), {}, small(other), {.algorithm = tf::block_algorithm::local_memory}};
}

TEST(scan, inclusive_keeps_the_order) {
  for_each_case(scan_configs(), [](std::size_t count, const auto& options) {
    auto values = random_values(count, any_affine);
    guarded in(values);
    guarded<affine> out(count, 1);
    tf::inclusive_scan(queue(), *in, *out, compose, options);
    in.expect(values);
    std::partial_sum(values.begin(), values.end(), values.begin(), composed);
    out.expect(values);
  });
}

TEST(scan, exclusive_widens) {
  for_each_case<tf::scan_config>(
      {{}, small<tf::scan_config>()}, [](std::size_t count, const auto& options) {
        const auto values = random_integers<std::uint8_t>(count);
        vector<uint64_t> wanted(count);
        std::exclusive_scan(values.begin(), values.end(), wanted.begin(), uint64_t{1} << 40);
        guarded in(values);
        guarded<uint64_t> out(count);
        tf::exclusive_scan(queue(), *in, *out, uint64_t{1} << 40, std::plus(), options);
        out.expect(wanted);
      });
}

TEST(scan, by_key_starts_again_at_each_run) {
  const auto same_tens = [](auto a, auto b) { return a / 10 == b / 10; };
  for_each_case(scan_configs(), [&](std::size_t count, const auto& options) {
    auto keys = random_values(count, [rarity = count % 2 == 0 ? 3 : 700](uint64_t bits) {
      return int64_t{bits % rarity == 0 ? 10 : 0};
    });
    std::partial_sum(keys.begin(), keys.end(), keys.begin());
    for (std::size_t i = 0; i < count; ++i) keys[i] += static_cast<int64_t>(i % 10);
    const auto values = random_values(count, any_affine);
    vector<affine> through = values, before(count, {5, 6});
    for (std::size_t i = 1; i < count; ++i) {
      if (!same_tens(keys[i - 1], keys[i])) continue;
      through[i] = composed(through[i - 1], values[i]);
      before[i] = composed(before[i - 1], values[i - 1]);
    }
    guarded key_array(keys);
    guarded in(values);
    guarded<affine> out(count);
    if (reaches(depth::gpu)) {
      tf::inclusive_scan_by_key(queue(), *key_array, *in, *out, compose, same_tens, options);
      out.expect(through);
    }
    tf::exclusive_scan_by_key(queue(), *key_array, *in, *in, {5, 6}, compose, same_tens, options);
    in.expect(before);
  });
}

TEST(scan, takes_its_workspace_at_any_offset) {
  auto values = random_integers<uint32_t>(1000);
  guarded in(values);
  std::partial_sum(values.begin(), values.end(), values.begin());
  const auto config = small<tf::scan_config>();
  std::size_t bytes = 1;
  guarded<uint32_t> untouched(values.size());
  tf::inclusive_scan(queue(), *in, *untouched, std::plus(),
                     {.config = config, .workspace_query = &bytes});
  untouched.expect({});
  for (std::size_t offset = 0; offset < 8; ++offset) {
    tf::buffer room(queue(), vector<std::byte>(bytes + 16, std::byte{0xff}));
    guarded<uint32_t> out(values.size());
    tf::inclusive_scan(queue(), *in, *out, std::plus(),
                       {.config = config, .workspace = tf::slice(room).subslice(offset, bytes)});
    out.expect(values);
    vector<std::byte> around = room.to_host();
    around.erase(around.begin() + offset, around.begin() + offset + bytes);
    EXPECT_EQ(around, vector(16, std::byte{0xff}));
  }
}

TEST(scan, reals_repeat_bit_for_bit) {
  const auto values = random_values(
      sizes().back(), [](uint64_t bits) { return static_cast<float>(bits % 100000) / 1e5F; });
  const tf::buffer in(queue(), values);
  const auto results = [&](const char* threads) {
    setenv("TILEFFT_NUM_THREADS", threads, 1);
    tf::buffer<float> out(queue(), values.size() + 1);
    tf::inclusive_scan(queue(), in, tf::slice(out).subslice(0, values.size()), std::plus());
    tf::reduce(queue(), in, tf::slice(out).subslice(values.size(), 1), std::plus());
    return out.to_host();
  };
  const vector<float> first = results("1");
  for (int again = 0; again < (reaches(depth::full) ? 10 : 1); ++again) {
    EXPECT_TRUE(results("3") == first);
  }
  double sum = 0, worst = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    worst = std::max(worst, std::abs(first[i] / (sum += values[i]) - 1));
  }
  EXPECT_LT(worst, 1e-5);
  EXPECT_NEAR(first.back() / sum, 1, 1e-5);
}

/// The places of the keys in a stable sort.
template <class Key>
vector<uint32_t> stable_order(const vector<Key>& keys, const auto& less) {
  vector<uint32_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](uint32_t a, uint32_t b) { return less(keys[a], keys[b]); });
  return order;
}

template <class T>
vector<T> permuted(const vector<T>& values, const vector<uint32_t>& order) {
  vector<T> result;
  result.reserve(order.size());
  for (const uint32_t i : order) result.push_back(values[i]);
  return result;
}

vector<tf::radix_sort_config> radix_configs() {
  using config = tf::radix_sort_config;
  return {small(config{.block_size = 64, .merge_sort_limit = 0}),
          {.merge_sort_limit = 0},
          {},
          {.prefix = tf::prefix_method::reduce_then_scan, .radix_bits = 3, .merge_sort_limit = 0},
          {.algorithm = tf::block_algorithm::local_memory, .merge_sort_limit = 0}};
}

template <class Key>
void expect_radix_sorts_keys(const vector<tf::radix_sort_config>& configs) {
  for_each_case(configs, [](std::size_t count, const auto& options) {
    auto keys = random_integers<Key>(count);
    guarded in(keys);
    guarded<Key> out(count, 1);
    tf::radix_sort_keys(queue(), *in, *out, {}, options);
    in.expect(keys);
    std::ranges::sort(keys);
    out.expect(keys);
  });
}

TEST(radix_sort, sorts_integers) {
  expect_radix_sorts_keys<uint32_t>({radix_configs()[reaches(depth::light) ? 1 : 0]});
  if (!reaches(depth::gpu)) return;
  expect_radix_sorts_keys<int64_t>(radix_configs());
  expect_radix_sorts_keys<std::int8_t>({radix_configs()[1]});
}

TEST(radix_sort, sorts_pairs_in_place_by_a_range_of_bits) {
  for_each_case(radix_configs(), [](std::size_t count, const auto& options) {
    const auto keys = random_integers<std::int16_t>(count);
    const auto values = random_values(count, any_affine);
    const int begin = count % 2 == 0 ? 3 : 11;
    const auto order = stable_order(keys, [&](int a, int b) { return a >> begin > b >> begin; });
    guarded key_array(keys);
    guarded value_array(values);
    tf::radix_sort_pairs(queue(), *key_array, *key_array, *value_array, *value_array,
                         {.descending = true, .begin_bit = begin}, options);
    key_array.expect(permuted(keys, order));
    value_array.expect(permuted(values, order));
  });
}

template <class Real>
void expect_radix_sorts_reals(const vector<tf::radix_sort_config>& configs) {
  for_each_case(configs, [](std::size_t count, const auto& options) {
    const auto keys = random_values(count, [](uint64_t bits) {
      const std::array special{0.0F, NAN, INFINITY, 1e-40F};
      const float size = bits % 8 < 4 ? special[bits % 4] : static_cast<float>(bits >> 50) / 7;
      return static_cast<Real>((bits & 8) != 0 ? -size : size);
    });
    const bool descending = count % 2 == 0;
    const auto below = [](float a, float b) { return std::isnan(b) ? !std::isnan(a) : a < b; };
    const auto order = stable_order(keys, [&](Real a, Real b) {
      return below(tf::cast<float>(descending ? b : a), tf::cast<float>(descending ? a : b));
    });
    guarded in(keys);
    guarded<Real> out(count);
    tf::radix_sort_keys(queue(), *in, *out, {descending}, options);
    out.expect(permuted(keys, order));
  });
}

TEST(radix_sort, zeros_are_equal_and_nan_is_greatest) {
  expect_radix_sorts_reals<float>({radix_configs()[0], {}});
  if (!reaches(depth::gpu)) return;
  expect_radix_sorts_reals<double>({radix_configs()[1]});
  expect_radix_sorts_reals<tf::half>({radix_configs()[1], {}});
}

TEST(merge_sort, is_stable_for_pairs) {
  const auto by_second_down = [](auto a, auto b) { return a.second % 50 > b.second % 50; };
  using config = tf::merge_sort_config;
  for_each_case<config>({small<config>(), {}, small(config{96, 4})},
                        [&](std::size_t count, const auto& options) {
                          const auto keys = random_values(count, any_affine);
                          const auto values = random_integers<std::uint8_t>(count);
                          const auto order = stable_order(keys, by_second_down);
                          guarded keys_in(keys);
                          guarded<affine> keys_out(count);
                          guarded value_array(values, 1);
                          tf::merge_sort(queue(), *keys_in, *keys_out, *value_array, *value_array,
                                         by_second_down, options);
                          keys_in.expect(keys);
                          keys_out.expect(permuted(keys, order));
                          value_array.expect(permuted(values, order));
                        });
}

TEST(merge_sort, sorts_keys_and_stays_in_bounds_without_an_order) {
  const tf::merge_sort_config config =
      reaches(depth::light) ? tf::merge_sort_config() : small<tf::merge_sort_config>();
  for_each_case<tf::merge_sort_config>({config}, [](std::size_t count, const auto& options) {
    auto keys =
        random_values(count, [](uint64_t bits) { return static_cast<float>(bits % 100000); });
    guarded sorted(keys);
    tf::merge_sort(queue(), *sorted, *sorted, std::less(), options);
    std::ranges::sort(keys);
    sorted.expect(keys);

    guarded disordered(random_values(count, [](uint64_t bits) {
      return bits % 3 == 0 ? NAN : static_cast<float>(bits % 1000);
    }));
    tf::merge_sort(queue(), *disordered, *disordered, std::less(), options);
    tf::transform(queue(), *sorted, *disordered, std::identity());
    disordered.expect(keys);
  });
}

TEST(wide_values, fit_by_default) {
  if (!reaches(depth::gpu)) GTEST_SKIP() << "its kernels are slow to compile";
  auto values = random_values(3000, any_wide);
  const auto keys = random_integers<std::uint16_t>(values.size());
  const auto add = [](auto a, auto b) {
    return tf::tuple{a.first, tf::tuple{b.second.first, a.second.second + b.second.second,
                                        a.second.third, b.second.fourth}};
  };
  guarded in(values);
  guarded<wide> out(values.size());
  guarded key_array(keys);
  guarded<std::uint16_t> sorted(keys.size());
  tf::radix_sort_pairs(queue(), *key_array, *sorted, *in, *out, {}, {{.merge_sort_limit = 0}});
  out.expect(permuted(values, stable_order(keys, std::less())));
  const auto by_real = [](auto a, auto b) { return a.first.first.real() < b.first.first.real(); };
  tf::merge_sort(queue(), *in, *out, by_real);
  out.expect(permuted(values, stable_order(values, by_real)));
  tf::inclusive_scan_by_key(queue(), *key_array, *in, *out, add,
                            [](auto a, auto b) { return a + b >= 0; });
  std::partial_sum(values.begin(), values.end(), values.begin(), add);
  out.expect(values);
}

TEST(search, finds_bounds_and_matches) {
  for_each_case<tf::search_config>(
      {{}, small<tf::search_config>()}, [](std::size_t length, const auto& options) {
        auto haystack = random_integers<std::int16_t>(length, 0xf0f7);
        std::ranges::sort(haystack, std::greater());
        const auto needles = random_values(length % 1000 + 3, [](uint64_t bits) {
          return int{static_cast<std::int16_t>(bits & 0xf0ff)};
        });
        vector<int64_t> lower;
        vector<uint32_t> upper;
        vector<std::uint8_t> found;
        for (const int needle : needles) {
          const auto [first, last] =
              std::equal_range(haystack.begin(), haystack.end(), needle, std::greater());
          lower.push_back(first - haystack.begin());
          upper.push_back(last - haystack.begin());
          found.push_back(first != last ? 1 : 0);
        }
        guarded sorted(haystack);
        guarded sought(needles);
        guarded<int64_t> lower_out(needles.size());
        guarded<uint32_t> upper_out(needles.size());
        guarded<std::uint8_t> found_out(needles.size());
        tf::lower_bound(queue(), *sorted, *sought, *lower_out, std::greater(), options);
        tf::upper_bound(queue(), *sorted, *sought, *upper_out, std::greater(), options);
        tf::binary_search(queue(), *sorted, *sought, *found_out, std::greater(), options);
        lower_out.expect(lower);
        upper_out.expect(upper);
        found_out.expect(found);
      });
}

TEST(histogram, bins_integers_whose_range_the_bins_do_not_divide) {
  guarded samples(vector{2, 6, 7, 2, 3, 0, 2, 2, 6, 999});
  guarded<uint64_t> counts(7);
  tf::histogram_even(queue(), *samples, *counts, 0, 12);
  counts.expect({1, 5, 0, 2, 1, 0, 0});
}

/// Ranges of every magnitude, with samples on both sides of the edges.
template <class Sample, class Level>
void expect_exact_bins() {
  __extension__ using exact = __int128;
  std::mt19937_64 random(sizeof(Sample));
  const auto any_level = [&] {
    return static_cast<Level>(static_cast<Level>(random()) >> random() % (8 * sizeof(Level)));
  };
  for (int trial = 0; trial < (reaches(depth::light) ? 200 : 3); ++trial) {
    const auto [lower, upper] =
        trial == 0 ? std::pair(std::numeric_limits<Level>::min(), std::numeric_limits<Level>::max())
                   : std::minmax({any_level(), any_level()});
    if (lower == upper) continue;
    const exact width = exact{upper} - lower, bins = 1 + random() % 64;
    const auto samples = random_values(200, [&, lower = lower](uint64_t bits) {
      return static_cast<Sample>(lower + width * (bits % (bins + 1)) / bins + (bits >> 62) - 1);
    });
    vector<uint32_t> wanted(static_cast<std::size_t>(bins));
    for (const exact x : samples) {  // NOLINT(bugprone-signed-char-misuse): they are numbers.
      if (x >= lower && x < upper) ++wanted[static_cast<std::size_t>((x - lower) * bins / width)];
    }
    guarded in(samples);
    guarded<uint32_t> counts(wanted.size());
    tf::histogram_even(queue(), *in, *counts, lower, upper);
    counts.expect(wanted);
  }
}

TEST(histogram, is_exact_for_every_integer_type_and_range) {
  expect_exact_bins<uint64_t, uint64_t>();
  expect_exact_bins<int, int>();
  if (!reaches(depth::gpu)) return;
  expect_exact_bins<int64_t, int64_t>();
  expect_exact_bins<uint64_t, int64_t>();
  expect_exact_bins<uint32_t, int>();
  expect_exact_bins<std::int16_t, uint32_t>();
  expect_exact_bins<std::int8_t, std::int16_t>();
}

vector<tf::histogram_config> histogram_configs() {
  return {{}, small<tf::histogram_config>(), {.local_bins = 0}};
}

TEST(histogram, counts_three_of_four_channels_of_bytes) {
  for_each_case(histogram_configs(), [](std::size_t pixels, const auto& options) {
    const auto samples = random_integers<std::uint8_t>(4 * pixels);
    vector<int> red(256), green(3), blue(1000);
    for (std::size_t p = 0; p < pixels; ++p) {
      ++red[samples[4 * p]];
      if (samples[4 * p + 1] < 30) ++green[samples[4 * p + 1] / 10];
      ++blue[(samples[4 * p + 2] + 100) * 2];
    }
    guarded in(samples);
    guarded<int> reds(256), greens(3), blues(1000);
    tf::histogram_even<4>(queue(), *in, std::array{*reds, *greens, *blues}, std::array{0, 0, -100},
                          std::array{256, 30, 400}, options);
    reds.expect(red);
    greens.expect(green);
    blues.expect(blue);
  });
}

TEST(histogram, bins_reals_evenly_and_by_edges) {
  for_each_case(histogram_configs(), [](std::size_t count, const auto& options) {
    const auto samples = random_values(count, [](uint64_t bits) {
      return bits % 50 == 0 ? NAN : static_cast<float>(bits % 1000) / 8 - 20;
    });
    const vector<int> edges{-10, -3, 0, 0, 1, 50, 64};
    vector<uint64_t> even(1 << 17), uneven(edges.size() - 1);
    for (const float x : samples) {
      if (x >= 0 && x < 64) ++even[static_cast<std::size_t>(x * 2048)];
      if (x >= -10 && x < 64) {
        ++uneven[std::upper_bound(edges.begin(), edges.end(), x) - edges.begin() - 1];
      }
    }
    guarded in(samples, 1);
    guarded edge_array(edges);
    guarded<uint64_t> even_out(even.size()), uneven_out(uneven.size());
    tf::histogram_even(queue(), *in, *even_out, 0.0F, 64.0F, options);
    tf::histogram_range(queue(), *in, *uneven_out, *edge_array, options);
    even_out.expect(even);
    uneven_out.expect(uneven);
  });
}

TEST(counts, go_past_32_bits) {
  if (!reaches(depth::full) || !is_on(tf::backend::cuda) ||
      queue().device().get_info<tf::info::global_memory_bytes>() < int64_t{20} << 30) {
    GTEST_SKIP() << "it needs a CUDA device with 20 GiB";
  }
  constexpr uint64_t each = (1 << 24) + 5, count = 256 * each;
  tf::buffer<std::uint8_t> bytes(queue(), count), sorted(queue(), count);
  tf::transform(queue(), bytes, bytes, [](auto /*x*/) { return 37; });
  tf::inclusive_scan(queue(), bytes, bytes, std::plus());  // Each value once in every 256.
  guarded<uint64_t> total(1), counts(256), last(1);
  tf::reduce(queue(), bytes, *total, std::plus());
  total.expect({each * (255 * 256 / 2)});
  tf::histogram_even(queue(), bytes, *counts, 0, 256);
  counts.expect(vector(256, each));

  const auto expect_sorted = [&] {
    guarded needle(vector{255});
    tf::upper_bound(queue(), sorted, *needle, *last);
    last.expect({count});
    tf::histogram_even(queue(), sorted, *counts, 0, 256);
    counts.expect(vector(256, each));
    tf::buffer<std::uint8_t> falls(queue(), count - 1);
    tf::transform(queue(), tf::slice(sorted).subslice(0, count - 1),
                  tf::slice(sorted).subslice(1, count - 1), falls, std::greater());
    tf::reduce(queue(), falls, *total, std::plus());
    total.expect({0});
  };
  tf::radix_sort_keys(queue(), bytes, sorted);
  expect_sorted();
  tf::transform(queue(), bytes, sorted, std::identity());
  tf::radix_sort_keys(queue(), sorted, sorted, {}, {radix_configs().back()});
  expect_sorted();
  tf::merge_sort(queue(), bytes, bytes);
  std::swap(bytes, sorted);
  expect_sorted();
}

TEST(errors, are_named_and_come_before_any_write) {
  guarded in(vector<int>(300, 1));
  guarded<int> out(300);
  guarded<std::int8_t> bytes(300);
  tf::buffer<std::byte> room(queue(), 100);
  const auto part = [](auto& array, std::size_t first, std::size_t count) {
    return (*array).subslice(first, count);
  };
  const tf::queue& on = queue();
  expect_refusal("does not lie within 300", [&] { return part(in, 200, 101); });
  expect_refusal("the input has 300 elements, but the output has 299",
                 [&] { tf::inclusive_scan(on, *in, part(out, 0, 299), std::plus()); });
  expect_refusal("a reduction writes 1", [&] { tf::reduce(on, *in, *out, std::plus()); });
  expect_refusal("the output overlaps the input",
                 [&] { tf::inclusive_scan(on, part(out, 0, 9), part(out, 1, 9), std::plus()); });
  expect_refusal("the output of values overlaps the output of keys",
                 [&] { tf::radix_sort_pairs(on, *in, *out, *in, *out); });
  expect_refusal("end_bit is 33", [&] { tf::radix_sort_keys(on, *in, *out, {.end_bit = 33}); });
  expect_refusal("begin_bit is 8",
                 [&] { tf::radix_sort_keys(on, *in, *out, {.begin_bit = 8, .end_bit = 8}); });
  expect_refusal("the workspace is too small", [&] {
    tf::radix_sort_keys(on, *in, *out, {}, {.config = radix_configs()[0], .workspace = room});
  });
  expect_refusal("cannot count to 300", [&] { tf::lower_bound(on, *in, *in, *bytes); });
  expect_refusal("the range of the bins is empty",
                 [&] { tf::histogram_even(on, *in, *out, 5, 5); });
  expect_refusal("must be finite", [&] { tf::histogram_even(on, *in, *out, 0.0F, INFINITY); });
  expect_refusal("the number of bins is 0",
                 [&] { tf::histogram_even(on, *in, part(out, 0, 0), 0, 5); });
  expect_refusal("300 bins have 301 edges", [&] { tf::histogram_range(on, *in, *out, *in); });
  if (!is_on(tf::backend::cpu)) {
    using unsupported = tf::unsupported_configuration;
    const tf::buffer<int> elsewhere(tf::queue(tf::cpu_device()), 300);
    expect_refusal("a buffer of another context",
                   [&] { tf::radix_sort_keys(on, elsewhere, *out); });
    expect_refusal("block_size is 48",
                   [&] { tf::inclusive_scan(on, *in, *out, std::plus(), {{.block_size = 48}}); });
    expect_refusal("items_per_thread is 0", [&] {
      tf::inclusive_scan(on, *in, *out, std::plus(), {{.items_per_thread = 0}});
    });
    expect_refusal("radix_bits is 11", [&] {
      tf::radix_sort_keys(on, *in, *out, {}, {{.radix_bits = 11, .merge_sort_limit = 0}});
    });
    expect_refusal<unsupported>("groups have at most", [&] {
      tf::inclusive_scan(on, *in, *out, std::plus(), {{.block_size = 4096}});
    });
    guarded<wide> large(1);
    expect_refusal<unsupported>("bytes of local memory, but", [&] {
      tf::inclusive_scan(on, *large, *large, [](auto a, auto) { return a; }, {{256, 64}});
    });
  }
  out.expect({});
  bytes.expect({});
}

}  // namespace

// With TILEFFT_TEST_OPTIONAL set, a device that this machine lacks skips the whole run.
int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  try {
    std::cout << "Device: " << queue().device().name() << '\n';
  } catch (const tf::unsupported_configuration& failure) {
    std::cout << failure.what() << '\n';
    return tf::test::environment("TILEFFT_TEST_OPTIONAL").empty() ? 1 : 77;
  }
  return RUN_ALL_TESTS();
}
