#include <tilefft/simd.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace tilefft {
namespace {

template <class T, int N>
std::vector<T> lanes_of(const simd<T, N>& value) {
  std::vector<T> lanes(N);
  value.copy_to(lanes.data());
  return lanes;
}

template <class V>
class any_simd : public testing::Test {};
using shapes =
    testing::Types<simd<float, 1>, simd<float, 16>, simd<double, 3>, simd<std::int16_t, 37>>;
TYPED_TEST_SUITE(any_simd, shapes);

TYPED_TEST(any_simd, ComputesLaneByLaneAsScalarsDo) {
  using scalar = typename TypeParam::value_type;
  constexpr int n = TypeParam::size;
  std::mt19937 random(1);
  std::vector<scalar> values(2 * n + 1);
  for (scalar& value : values) value = static_cast<scalar>(random() % 100 + 1);
  TypeParam a, b;
  a.copy_from(&values[1]);
  b.copy_from(&values[n + 1]);
  const TypeParam result = (a + b) * 3 - a * b + -a / b;
  for (int i = 0; i < n; ++i) {
    const scalar x = values[1 + i], y = values[n + 1 + i];
    EXPECT_EQ(result[i], static_cast<scalar>((x + y) * 3 - x * y + -x / y));
  }
}

TYPED_TEST(any_simd, WritesOnlyItsOwnLanes) {
  using scalar = typename TypeParam::value_type;
  std::vector<scalar> memory(TypeParam::size + 2, 7), expected(memory.size(), 0);
  expected.front() = expected.back() = 7;
  TypeParam{}.copy_to(&memory[1]);
  EXPECT_EQ(memory, expected);
}

TEST(simd, BroadcastKeepsTheSignOfZero) {
  EXPECT_TRUE(std::signbit(simd<float, 4>(-0.0F)[3]));
  EXPECT_FALSE(std::signbit(simd<float, 4>(0.0F)[3]));
}

TEST(simd, ShuffleCountsThroughBothArgumentsAndMayChangeTheSize) {
  std::vector<int> ramp(8);
  std::iota(ramp.begin(), ramp.end(), 10);
  simd<int, 4> a, b;
  a.copy_from(ramp.data());
  b.copy_from(&ramp[4]);
  EXPECT_EQ(lanes_of(shuffle<7, 0, 0, 4>(a, b)), (std::vector{17, 10, 10, 14}));
  EXPECT_EQ(lanes_of(shuffle<2, 5>(a, b)), (std::vector{12, 15}));
  EXPECT_EQ(lanes_of(shuffle<0, 1, 2, 3, 4, 5, 6, 7>(a, b)), ramp);
}

TEST(simd, ShuffleTakesAnySize) {
  const simd<int, 3> a(1, 2, 3), b(4, 5, 6);
  EXPECT_EQ(lanes_of(shuffle<5, 0, 3, 2, 2>(a, b)), (std::vector{6, 1, 4, 3, 3}));
}

// A struct that holds one has the same layout under every instruction set.
static_assert(sizeof(simd<float, 3>) == 16 && sizeof(simd<float, 12>) == 64 &&
              sizeof(simd<half, 100>) == 256 && std::is_trivially_copyable_v<simd<double, 5>>);

TEST(simd, ViewsReadAndWriteTheirLanesOnly) {
  for (int first = 0; first <= 4; ++first) {
    simd<int, 11> x = iota<int, 11>();
    std::vector<int> expected = lanes_of(x);
    select<3, 3>(x, first) += iota<int, 3>(100, 100);
    select<2, 2>(select<3, 3>(x, first)) *= -1;
    select<3, 3>(x, first)[1] += 1000;
    expected[first] = -first - 100;
    expected[first + 3] += 1200;
    expected[first + 6] = -first - 306;
    EXPECT_EQ(lanes_of(x), expected);
    EXPECT_EQ(lanes_of(select<2, 6>(std::as_const(x), first)),
              (std::vector{expected[first], expected[first + 6]}));
  }
}

TEST(simd, AViewMayOverlapWhatItIsAssigned) {
  simd<int, 5> x = iota<int, 5>();
  select<4>(x, 1) = select<4>(x, 0);
  EXPECT_EQ(lanes_of(x), (std::vector{0, 0, 1, 2, 3}));
}

TEST(simd, AViewPastTheLastLaneIsRefused) {
  simd<int, 5> x{};
  EXPECT_THROW((select<2, 3>(x, 2)), invalid_configuration);
  EXPECT_THROW(select<2>(x, -1), invalid_configuration);
}

TEST(simd, MasksOfAnyLaneSizeCombine) {
  const simd_mask<4> given(true, true, false, false);
  const auto odd = (iota<std::uint8_t, 4>() & 1) == 1;
  const auto numbers = [](const auto& mask) {
    return lanes_of(select(mask, simd<double, 4>(1), 0));
  };
  EXPECT_EQ(numbers(given && odd), (std::vector<double>{0, 1, 0, 0}));
  EXPECT_EQ(numbers(odd || given), (std::vector<double>{1, 1, 0, 1}));
  EXPECT_EQ(numbers(odd == given), (std::vector<double>{0, 1, 1, 0}));
  EXPECT_TRUE(any_of(odd) && !all_of(odd) && all_of(odd || !odd) && !any_of(simd_mask<3>{}));
}

TEST(simd, HalfConvertsAsItsScalarDoes) {
  constexpr int n = 64;
  for (int first = 0; first < 1 << 16; first += n) {
    const auto halves = bit_cast<half>(iota<std::uint16_t, n>(first));
    const auto wide = bit_cast<std::uint32_t>(convert<float>(halves));
    // Each lies on a half, on a tie between two normal ones, or next to a tie.
    const auto near = bit_cast<float>(wide + std::array{0, 0xfff, 0x1000, 0x1001}[first / n % 4]);
    const auto narrow = convert<half>(near);
    for (int i = 0; i < n; ++i) {
      ASSERT_EQ(wide[i], std::bit_cast<std::uint32_t>(static_cast<float>(halves[i])));
      ASSERT_EQ(narrow[i].bits, half(near[i]).bits);
    }
  }
}

}  // namespace
}  // namespace tilefft
