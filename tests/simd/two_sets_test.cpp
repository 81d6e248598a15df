#include <gtest/gtest.h>

float sum_with_sse2(float limit);
float sum_with_avx2(float limit);

// Without optimisation nothing is inlined, and the linker keeps one copy of each name.
TEST(simd, files_for_two_instruction_sets_share_a_program) {
  if (!__builtin_cpu_supports("avx2")) GTEST_SKIP() << "this processor lacks AVX2";
  EXPECT_EQ(sum_with_sse2(7), 21);
  EXPECT_EQ(sum_with_avx2(7), 21);
  EXPECT_EQ(sum_with_sse2(0), -1);
  EXPECT_EQ(sum_with_avx2(0), -1);
}
