#include "plan/problem.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include <tilefft/error.hpp>

#include "plan/convolution.hpp"
#include "plan/lower.hpp"
#include "support/dense.hpp"
#include "support/describe.hpp"

namespace tilefft::planner {
namespace {

constexpr scalar_type float32 = scalar_type::float32;
constexpr direction forward = direction::forward, backward = direction::backward;

TEST(validation, real_rows_are_padded_only_in_place) {
  any_descriptor fields(float32, domain::real, {3, 7});
  EXPECT_EQ(validate(fields, forward).input.where.strides, (shape{7, 1, 0}));
  fields.placement = placement::in_place;
  const problem task = validate(fields, forward);
  EXPECT_EQ(task.input.where.strides, (shape{8, 1, 0}));
  EXPECT_EQ(task.output.where.extents, (shape{3, 4, 1}));
}

TEST(validation, backward_swaps_the_layouts_and_inverts_the_kinds) {
  using enum trigonometric_kind;
  any_descriptor fields(float32, domain::trigonometric, {4, 4, 4});
  fields.kinds = {dct2, dst3, dct4};
  fields.backward_offset = 5;
  fields.backward_scale = 0.25;
  const problem task = validate(fields, backward);
  EXPECT_EQ(task.kinds, (std::vector{dct3, dst2, dct4}));
  EXPECT_EQ(task.input.where.offset, 5);
  EXPECT_EQ(task.scale, 0.25);
}

/// The reals that each transform of the batch takes up.
std::vector<std::set<std::int64_t>> footprints(const operand& array) {
  const layout& where = array.where;
  const shape indices = test::all_indices(where.extents, where.strides, where.offset);
  const int width = array.element.is_complex ? 2 : 1;
  std::vector<std::set<std::int64_t>> reals(where.extents.back());
  for (std::size_t i = 0; i < indices.size() * width; ++i) {
    reals[i / width % reals.size()].insert(indices[i / width] * width + i % width);
  }
  return reals;
}

TEST(validation, in_place_transforms_that_run_apart_never_write_over_each_other) {
  std::mt19937 random(1);
  const auto up_to = [&](std::size_t most) { return 1 + random() % most; };
  int accepted = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const int ratio = static_cast<int>(up_to(2));
    any_descriptor fields(float32, ratio == 2 ? domain::real : domain::complex,
                          {up_to(3), up_to(6)});
    fields.placement = placement::in_place;
    fields.number_of_transforms = 2;
    fields.backward_strides = {static_cast<int>(up_to(8)), 1};
    fields.forward_strides = {fields.backward_strides[0] * ratio, 1};
    fields.backward_distance = up_to(16);
    fields.forward_distance = *fields.backward_distance * ratio;
    if (trial % 5 == 0) fields.forward_strides = {static_cast<int>(up_to(8)), 2};
    if (trial % 7 == 0) fields.forward_offset = up_to(4);
    if (trial % 2 == 0) fields.forward_extents = {up_to(3), up_to(6)};
    if (trial % 3 == 0) fields.backward_extents = {up_to(3), up_to(4)};
    problem task;
    try {
      task = validate(fields, forward);
    } catch (const invalid_configuration&) {
      continue;
    }
    if (task.output.overlapping || !lower(task).coupled_dimensions.empty()) continue;
    ++accepted;
    const auto read = footprints(task.input), written = footprints(task.output);
    for (const int t : {0, 1}) {
      for (const std::int64_t real : written[t]) {
        ASSERT_FALSE(read[1 - t].contains(real) || written[1 - t].contains(real))
            << test::describe(fields, forward);
      }
    }
  }
  EXPECT_GT(accepted, 2000);
}

TEST(validation, extreme_values_give_an_error_or_a_layout_within_the_limit) {
  const shape extremes{0,
                       1,
                       -1,
                       2,
                       7,
                       1 << 24,
                       std::int64_t{1} << 32,
                       max_elements,
                       max_elements - 1,
                       -max_elements,
                       INT64_MAX,
                       INT64_MIN};
  std::mt19937 random(2);
  const auto any = [&] { return extremes[random() % (random() % 2 == 0 ? 5 : extremes.size())]; };
  int accepted = 0;
  for (int trial = 0; trial < 30000; ++trial) {
    any_descriptor fields(float32, trial % 2 == 0 ? domain::real : domain::complex, {});
    fields.lengths = {static_cast<std::size_t>(any()), static_cast<std::size_t>(any())};
    fields.number_of_transforms = any();
    if (random() % 2 == 0) fields.placement = placement::in_place;
    if (random() % 2 == 0) fields.forward_strides = fields.backward_strides = {any(), any()};
    if (random() % 2 == 0) fields.forward_distance = any();
    if (random() % 2 == 0) fields.forward_offset = any();
    if (random() % 2 == 0) fields.backward_offset = any();
    try {
      const problem task = validate(fields, forward);
      ++accepted;
      for (const layout& where : {task.input.where, task.output.where}) {
        ASSERT_LE(where.count(), max_elements) << test::describe(fields, forward);
        ASSERT_TRUE(where.empty() || where.lowest() >= 0) << test::describe(fields, forward);
      }
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer here.
    }
  }
  EXPECT_GT(accepted, 1000);
}

TEST(lowering, axes_of_one_element_need_no_pass) {
  const program whole = lower(validate({float32, domain::complex, {5, 1, 7, 1}}, forward));
  ASSERT_EQ(whole.passes.size(), 2U);
  EXPECT_EQ(whole.passes[0].axes, std::vector{2});
  EXPECT_TRUE(whole.scratch.empty());
}

TEST(lowering, padding_skips_lines_of_zeros) {
  any_descriptor fields(float32, domain::complex, {64, 64});
  fields.forward_extents = {10, 20};
  const program whole = lower(validate(fields, forward));
  EXPECT_EQ(whole.passes.front().extents, (shape{10, 64, 1}));
  EXPECT_TRUE(whole.scratch.empty());
}

TEST(lowering, long_signal_with_a_short_filter_is_one_pass_of_blocks) {
  const any_convolution_descriptor fields(float32, domain::complex, {1'000'000}, {100});
  const program apply = lower(validate(fields), {.tile_points = 4096}).apply;
  ASSERT_EQ(apply.passes.size(), 1U);
  EXPECT_LE(apply.passes[0].extents[0], 4096);
  EXPECT_TRUE(apply.scratch.empty());
}

TEST(lowering, merging_batch_dimensions_keeps_every_address) {
  any_descriptor fields(float32, domain::complex, {3, 4, 8});
  fields.number_of_transforms = 5;
  const pass step = lower(validate(fields, forward)).passes.front();
  const pass merged = merge_batch_dimensions(step);
  EXPECT_EQ(merged.extents, (shape{1, 60, 8, 1}));
  const auto addresses = [](const pass& p) {
    const shape indices = test::all_indices(p.extents, p.load.strides);
    return std::multiset(indices.begin(), indices.end());
  };
  EXPECT_EQ(addresses(merged), addresses(step));
}

}  // namespace
}  // namespace tilefft::planner
