// Arithmetic on simd inside kernels, against the same on scalars.

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>

#include "kernel/common.hpp"

namespace tilefft::test {
namespace {

constexpr int item_count = 37;

/// Runs `on_lanes(x, y, put)` on random blocks, where it puts some results. They must be those
/// that `on_scalars` puts for each lane, once converted to T.
template <class T, int N>
void expect_as_scalars(const auto& on_lanes, const auto& on_scalars) {
  constexpr int count = item_count * N;
  auto random = seeded_random();
  const std::vector<T> xs = random_values<T>(random, count);
  std::vector<T> ys = random_values<T>(random, count);
  for (int i = 0; i < count; i += 5) ys[i] = xs[i];
  std::vector<T> expected;
  for (int i = 0; i < count; ++i) {
    std::size_t place = i;
    on_scalars(xs[i], ys[i], [&](auto result) {
      if (i == 0) expected.resize(place + count);
      expected[place] = cast<T>(result);
      place += count;
    });
  }

  buffer<T> results(test_queue(), expected.size());
  const auto kernel = [&](auto item, auto x, auto y, auto out) {
    const auto first = item.id() * N;
    on_lanes(block_load<N>(x + first, vector_aligned), block_load<N>(y + first),
             [&](const auto& result) {
               block_store(out + first, result, vector_aligned);
               out += count;
             });
  };
  launch(test_queue(), items(item_count), kernel, on_device(xs), on_device(ys), results).wait();
  EXPECT_TRUE(holds(results, expected)) << to_string(element_type_of<T>()) << ", by " << count;
}

template <class T, int N>
void check_integers() {
  constexpr int bits = 8 * sizeof(T);
  expect_as_scalars<T, N>(
      [](auto x, auto y, const auto& put) {
        const auto divisor = (y & 63) + 1, shift = y & (bits - 1);
        put(x * y - x + 3);
        put(x / divisor ^ x % divisor);
        put((x << shift) + (x >> shift));
        put(select(x < y, ~x, abs(y)));
      },
      [](T x, T y, const auto& put) {
        const std::uint64_t u = x, v = y;  // NOLINT(bugprone-signed-char-misuse)
        const int divisor = (v & 63) + 1, shift = v & (bits - 1);
        put(u * v - u + 3);
        put(x / divisor ^ x % divisor);
        put((u << shift) + (x >> shift));
        put(x < y ? ~u : y < 1 ? -v : v);
      });
}

TEST(lanes, integers_wrap_around_in_their_own_width) {
  check_integers<std::int8_t, 19>();
  check_integers<std::uint16_t, 8>();
  check_integers<std::int32_t, 5>();
  check_integers<std::uint64_t, 2>();
  check_integers<std::uint8_t, 64>();
  check_integers<std::int16_t, 3>();
  check_integers<std::uint32_t, 1>();
  check_integers<std::int64_t, 9>();
}

template <class T, int N>
void check_reals() {
  expect_as_scalars<T, N>(
      [](auto x, auto y, const auto& put) {
        put(x * y);
        put(-x / 4 - y);
        put(clamp(x, -3, max(y, 0)));
        put(select((x >= y && x != 0) || y <= -8, abs(x), floor(y)));
      },
      [](T a, T b, const auto& put) {
        const auto x = cast<double>(a), y = cast<double>(b);
        put(x * y);
        put(-x / 4 - y);
        put(std::clamp(x, -3.0, std::max(y, 0.0)));
        put((x >= y && x != 0) || y <= -8 ? std::abs(x) : std::floor(y));
      });
}

TEST(lanes, reals_round_to_their_own_type) {
  check_reals<half, 9>();
  check_reals<float, 12>();
  check_reals<double, 3>();
}

TEST(lanes, conversions_and_bit_casts) {
  expect_as_scalars<std::int64_t, 6>(
      [](auto x, auto y, const auto& put) {
        const auto bytes = bit_cast<std::int8_t>(x);
        put(convert<std::int64_t>(select<6, 8>(bytes, 3)));
        put(bit_cast<std::int64_t>(convert<double>(convert<std::uint8_t>(y))));
        put(convert<std::int64_t>(convert<half>(convert<std::int16_t>(x))));
        put(convert<std::int64_t>(convert<std::int8_t>(convert<double>(x >> 55) * 0.3)));
        auto words = bit_cast<std::uint16_t>(y);
        select<6, 4>(words, 1) ^= select<6, 4>(words, 2);
        put(bit_cast<std::int64_t>(words));
      },
      [](std::int64_t x, std::int64_t y, const auto& put) {
        put(static_cast<std::int8_t>(x >> 24));
        put(std::bit_cast<std::int64_t>(static_cast<double>(y & 255)));
        put(cast<half>(static_cast<std::int16_t>(x)));
        put(static_cast<double>(x >> 55) * 0.3);
        put(y ^ (y >> 16 & 0xffff0000));
      });
}

TEST(lanes, reductions_and_functions_of_complex_values) {
  constexpr int n = 7;
  auto random = seeded_random();
  const auto parts = random_values<float>(random, 2 * n * item_count);
  std::vector<std::complex<float>> values(n * item_count);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = {parts[2 * i], parts[2 * i + 1]};
  const std::complex<double> weights(0.5, 100);
  buffer<double> results(test_queue(), 3 * item_count);

  const auto kernel = [=](auto item, auto in, auto weight, auto out) {
    const auto z = block_load<2 * n>(pointer_cast<float>(in + item.id() * n));
    const auto re = select<n, 2>(z, 0), im = select<n, 2>(z, 1);
    const auto size = sqrt(re * re + im * im);
    out += 3 * item.id();
    scalar_store(out, reduce(size * iota<float, n>(1)) * weight.real());
    scalar_store(out + 1, reduce(atan2(im, re), [](auto a, auto b) { return max(a, b); }));
    scalar_store(out + 2, any_of(re > 14) * weight.imag() + all_of(size > 5));
  };
  launch(test_queue(), items(item_count), kernel, on_device(values), weights, results).wait();

  const std::vector<double> got = results.to_host();
  for (int item = 0; item < item_count; ++item) {
    double sum = 0, angle = -4;
    bool any = false, all = true;
    for (int i = 0; i < n; ++i) {
      const std::complex<double> z = values[item * n + i];
      sum += std::abs(z) * (i + 1);
      angle = std::max(angle, std::arg(z));
      any = any || z.real() > 14;
      all = all && std::abs(z) > 5;
    }
    EXPECT_NEAR(got[3 * item], sum / 2, sum * 1e-6);
    EXPECT_NEAR(got[3 * item + 1], angle, 1e-5);
    EXPECT_EQ(got[3 * item + 2], 100 * any + all);
  }
}

TEST(lanes, plain_and_computed_values_mix) {
  const auto kernel = [](auto item, auto out) {
    const auto ramp = iota<float, 5>(1);
    auto chosen = item.variable(simd_mask<5>(true, false, false, true, false));
    chosen = chosen && ramp > item.id();
    auto x = item.variable(ramp);
    select<2, 4>(x) = item.id();
    x[2] += 10;
    const auto back = log(exp(select(item.id() == 1, x, -ramp)));
    block_store(out + 5 * item.id(), select(chosen, 100, ceil(back - 0.5F)));
  };
  buffer<float> results(test_queue(), 15);
  launch(test_queue(), items(3), kernel, results);
  EXPECT_TRUE(holds<float>(results, {100, -2, -3, 100, -5, 1, 2, 13, 100, 1, -1, -2, -3, 100, -5}));
}

}  // namespace
}  // namespace tilefft::test
