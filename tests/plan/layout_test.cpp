#include "plan/layout.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "plan/overlap.hpp"
#include "support/dense.hpp"
#include "support/message.hpp"

namespace tilefft::planner {
namespace {

shape all_indices(const layout& where) {
  return test::all_indices(where.extents, where.strides, where.offset);
}

std::set<std::int64_t> all_bytes(const layout& where, std::int64_t size, std::int64_t start) {
  std::set<std::int64_t> bytes;
  for (const std::int64_t index : all_indices(where)) {
    for (std::int64_t b = 0; b < size; ++b) bytes.insert(start + index * size + b);
  }
  return bytes;
}

std::int64_t between(std::mt19937& random, std::int64_t low, std::int64_t high) {
  return low + static_cast<std::int64_t>(random() % (high - low + 1));
}

layout random_layout(std::mt19937& random, std::int64_t most_axes) {
  layout where;
  for (std::int64_t d = between(random, 1, most_axes); d > 0; --d) {
    where.extents.push_back(between(random, 1, 5));
    where.strides.push_back(between(random, -30, 30));
  }
  where.offset = between(random, 0, 9);
  return where;
}

std::string text(const layout& where) {
  return message(where.extents, " by ", where.strides, " from ", where.offset);
}

layout_fields fields_of(const shape& extents, std::int64_t batch) {
  return {"forward_", extents, extents, {}, {}, 0, {batch}, {}};
}

TEST(layout, defaults_are_packed_and_row_major) {
  const layout where = resolve_layout(fields_of({2, 3, 4}, 5));
  EXPECT_EQ(where.strides, (shape{12, 4, 1, 24}));
  EXPECT_EQ(where.count(), 120);
}

TEST(layout, default_distance_holds_a_strided_transform) {
  layout_fields fields = fields_of({3, 4}, 2);
  fields.strides = {10, 2};
  EXPECT_EQ(resolve_layout(fields).strides, (shape{10, 2, 30}));
}

TEST(layout, default_distance_never_makes_transforms_overlap) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const layout one = random_layout(random, 3);
    layout_fields fields = fields_of(one.extents, 3);
    fields.strides = one.strides;
    fields.offset = 1000;
    ASSERT_EQ(overlaps_itself(resolve_layout(fields)), overlaps_itself(one)) << text(one);
  }
}

TEST(layout, stride_of_an_axis_of_one_element_is_ignored) {
  layout_fields fields = fields_of({5, 1}, 1);
  fields.strides = {1, INT64_MIN};
  fields.distance = INT64_MAX;
  EXPECT_EQ(resolve_layout(fields).count(), 5);
}

TEST(layout, empty_batch_needs_no_memory) {
  EXPECT_EQ(resolve_layout(fields_of({8}, 0)).count(), 0);
}

TEST(layout, bounds_match_brute_force) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    const layout where = random_layout(random, 4);
    const shape indices = all_indices(where);
    ASSERT_EQ(where.lowest(), *std::min_element(indices.begin(), indices.end())) << text(where);
    ASSERT_EQ(where.highest(), *std::max_element(indices.begin(), indices.end())) << text(where);
  }
}

TEST(overlap, interleaved_strides_need_not_collide) {
  EXPECT_FALSE(overlaps_itself({{4, 4}, {4, 3}}));
  EXPECT_TRUE(overlaps_itself({{4, 5}, {4, 3}}));
  EXPECT_TRUE(overlaps_itself({{400, 2}, {1, 160}}));
}

TEST(overlap, huge_layouts_are_settled_without_enumeration) {
  constexpr std::int64_t n = 1 << 23;
  EXPECT_FALSE(overlaps_itself({{n, n}, {n, n - 1}}));
  EXPECT_TRUE(overlaps_itself({{n, n + 1}, {n, n - 1}}));
  const layout even_rows{{n, n}, {2 * n, 1}};
  EXPECT_FALSE(share_bytes(even_rows, 8, even_rows, 8, 8 * n));
  EXPECT_TRUE(share_bytes(even_rows, 8, even_rows, 8, 8 * n - 1));
}

TEST(overlap, within_a_layout_matches_brute_force) {
  std::mt19937 random(3);
  int overlapping = 0;
  for (int trial = 0; trial < 10000; ++trial) {
    const layout where = random_layout(random, 4);
    const shape indices = all_indices(where);
    const bool expected = std::set(indices.begin(), indices.end()).size() < indices.size();
    ASSERT_EQ(overlaps_itself(where), expected) << text(where);
    overlapping += expected ? 1 : 0;
  }
  EXPECT_GT(overlapping, 1000);
  EXPECT_LT(overlapping, 9000);
}

TEST(overlap, between_two_arrays_matches_brute_force) {
  std::mt19937 random(4);
  int sharing = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const layout first = random_layout(random, 3), second = random_layout(random, 3);
    const std::int64_t first_size = 1 << between(random, 0, 3);
    const std::int64_t second_size = 1 << between(random, 0, 3);
    const std::int64_t distance = between(random, -100, 100);
    const std::set<std::int64_t> taken = all_bytes(first, first_size, 0);
    bool expected = false;
    for (const std::int64_t byte : all_bytes(second, second_size, distance)) {
      expected = expected || taken.contains(byte);
    }
    ASSERT_EQ(share_bytes(first, first_size, second, second_size, distance), expected)
        << text(first) << " of " << first_size << " bytes, and " << text(second) << " of "
        << second_size << " bytes, " << distance << " bytes on";
    sharing += expected ? 1 : 0;
  }
  EXPECT_GT(sharing, 300);
  EXPECT_LT(sharing, 2700);
}

}  // namespace
}  // namespace tilefft::planner
