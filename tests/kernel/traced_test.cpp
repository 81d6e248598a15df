// A lambda must give the same values when it is traced as when it runs on plain values.

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include <tilefft/tilefft.hpp>

namespace {

namespace tf = tilefft;
using complex = std::complex<float>;

constexpr std::int64_t length = 16, batch = 3;

template <class T>
std::vector<T> random_values(std::size_t count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> uniform(-100, 100);
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_same_v<T, complex>) {
      value = {uniform(random) / 50, uniform(random) / 50};
    } else {
      value = tf::cast<T>(uniform(random));
    }
  }
  return values;
}

/// The values that `load` makes, seen through a transform of length 1.
template <class T>
std::vector<complex> loaded(const tf::device& device, const tf::callback& load,
                            const std::vector<T>& input, const std::vector<float>& table) {
  const tf::queue queue(device);
  tf::descriptor<float, tf::domain::complex> desc({1});
  desc.number_of_transforms = length;
  desc.outer_batches = {{batch, length, length}};
  desc.forward_load = load;
  const tf::buffer<T> in(queue, input);
  const tf::buffer<float> array(queue, table);
  tf::buffer<complex> out(queue, input.size());
  desc.commit(queue).compute_forward(in, out, {.load_arguments = {array, 3}});
  return out.to_host();
}

/// Runs `function(x, column, row, table, three)` on every device, against a direct call.
template <class T, class Function>
void expect_same_everywhere(Function function) {
  const auto input = random_values<T>(length * batch);
  const auto table = random_values<float>(length);
  const auto load = tf::make_callback<T, const float*, int>([=](auto x, auto at, auto... rest) {
    return tf::cast<complex>(function(x, at.transform(), at.outer_batch(0), rest...));
  });
  for (const tf::device& device : tf::devices()) {
    const std::vector<complex> got = loaded(device, load, input, table);
    for (std::int64_t i = 0; i < length * batch; ++i) {
      const auto expected =
          tf::cast<complex>(function(input[i], i % length, i / length, table.data(), 3));
      EXPECT_LE(std::abs(got[i] - expected), 1e-5F * std::max(1.0F, std::abs(expected)))
          << device.id() << ", element " << i << ": " << got[i] << " for " << expected;
    }
  }
}

template <class A, class B>
constexpr bool promotes_alike =
    std::is_same_v<decltype(std::declval<tf::traced<A>>() * std::declval<B>()),
                   tf::traced<decltype(A() * B())>>;

static_assert(promotes_alike<std::int8_t, std::uint8_t> && promotes_alike<int, unsigned> &&
              promotes_alike<std::int64_t, float> && promotes_alike<float, double> &&
              promotes_alike<bool, bool> && promotes_alike<float, complex>);

TEST(Traced, IntegersFollowThePromotionsOfCpp) {
  expect_same_everywhere<std::int8_t>([](auto x, auto column, auto row, auto /*table*/, auto k) {
    const auto wrapped = tf::cast<std::uint8_t>(x * x);
    const auto bits = ((wrapped << row) ^ (~x & 0x3c)) | (x >> 2);
    const auto halved = tf::cast<std::uint32_t>(x) / 2U >> 20;
    return tf::make_complex(bits + x / k - x % 7 + tf::abs(x), halved - column * -x);
  });
}

TEST(Traced, ComparisonsAndSelect) {
  expect_same_everywhere<float>([](auto x, auto column, auto row, auto table, auto k) {
    const auto inside = (x > -50 && x <= table[column]) || !(row != 1);
    const auto either = tf::select(column >= k, inside, x < 0);
    auto sum = tf::select(either, tf::clamp(x, -20, 30.0F), table[2]);
    sum += (column == 5) + tf::cast<bool>(column % 2);
    sum *= 2;
    return tf::select(inside, tf::make_complex(sum, tf::min(x, 1)), tf::max(x, 0.5F));
  });
}

TEST(Traced, RealFunctions) {
  expect_same_everywhere<float>([](auto x, auto column, auto /*row*/, auto /*table*/, auto k) {
    const auto size = tf::abs(x) + 1;
    return tf::make_complex(
        tf::sqrt(size) + tf::log(size) + tf::log10(size) + tf::exp(x / 50) + tf::pow(size, 0.3F),
        tf::sin(x) + tf::cos(x) + tf::atan2(x, tf::cast<float>(column - k)) + tf::floor(x) +
            2 * tf::ceil(x));
  });
}

TEST(Traced, ComplexArithmetic) {
  expect_same_everywhere<complex>([](auto z, auto column, auto /*row*/, auto table, auto /*k*/) {
    auto w = tf::exp(z) * tf::conj(z) - 2.0F * z / complex(3, -1) + (1.0F - z) / 4.0F;
    w -= tf::polar(tf::abs(z), tf::arg(z) * 2) * table[column];
    w /= tf::norm(z) + 1.0F;
    return tf::select(z == tf::conj(tf::conj(z)) && z != tf::conj(z), -w + 1.0F / (z + 5.0F), z);
  });
}

TEST(Traced, SixteenBitFloatsConvert) {
  expect_same_everywhere<tf::half>([](auto x, auto column, auto /*row*/, auto table, auto /*k*/) {
    const auto rounded = tf::cast<tf::bfloat16>(table[column]);
    return tf::make_complex(tf::cast<float>(tf::select(column < 4, tf::half(1.5F), x)),
                            tf::cast<int>(rounded));
  });
}

TEST(Callback, SeesEachAxisOnLoadAndStore) {
  // The load cancels the ramp only if it sees each position; the store then writes its own.
  tf::descriptor<float, tf::domain::complex> desc({2, 3, 4});
  desc.number_of_transforms = 2;
  const auto code = [](auto at) {
    return tf::cast<float>(at.transform() * 24 + at.index(0) * 12 + at.index(1) * 4 + at.index(2));
  };
  desc.forward_load = tf::make_callback<std::int16_t>(
      [=](auto x, auto at) { return tf::cast<complex>(x - code(at)); });
  desc.forward_store = tf::make_callback<complex>(
      [=](auto z, auto at) { return tf::cast<std::int32_t>(tf::norm(z) + code(at)); });
  std::vector<std::int16_t> ramp(48);
  std::iota(ramp.begin(), ramp.end(), 0);
  for (const tf::device& device : tf::devices()) {
    const tf::queue queue(device);
    const tf::buffer<std::int16_t> in(queue, ramp);
    tf::buffer<std::int32_t> out(queue, ramp.size());
    desc.commit(queue).compute_forward(in, out);
    EXPECT_EQ(out.to_host(), std::vector<std::int32_t>(ramp.begin(), ramp.end())) << device.id();
  }
}

TEST(Callback, CommitRefusesACoordinateThatDoesNotExist) {
  const tf::queue queue(tf::cpu_device());
  tf::descriptor<float, tf::domain::real> desc({8});
  desc.forward_load = tf::make_callback<float>([](auto x, auto at) { return x * at.index(1); });
  EXPECT_THROW(static_cast<void>(desc.commit(queue)), tf::invalid_configuration);
  desc.forward_load =
      tf::make_callback<float>([](auto x, auto at) { return x * at.outer_batch(0); });
  EXPECT_THROW(static_cast<void>(desc.commit(queue)), tf::invalid_configuration);
}

}  // namespace
