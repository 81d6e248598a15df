#include "primitives/common.hpp"

namespace primitives_test {
namespace {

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

}  // namespace
}  // namespace primitives_test
