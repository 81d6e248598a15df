#include <tilefft/simd.hpp>

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <numeric>
#include <random>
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
    testing::Types<simd<float, 1>, simd<float, 16>, simd<double, 2>, simd<std::int16_t, 8>>;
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

}  // namespace
}  // namespace tilefft
