// The kind of recipe that the search chooses. Every recipe gives the right result, so only these
// tests see a choice that is merely slow. They name no radix or width, which a new fit may change.

#include <gtest/gtest.h>

#include <algorithm>

#include "gpu/schedule/occupancy.hpp"
#include "gpu/schedule/schedule.hpp"
#include "gpu/search/launch_choices.hpp"
#include "gpu/search/search.hpp"
#include "plan/convolution.hpp"
#include "plan/lower.hpp"
#include "support/gpu_limits.hpp"

namespace tilefft::gpu {
namespace {

using lengths = std::vector<std::size_t>;

const device_limits h100 = test::h100_cuda_limits();

const device_limits without_clusters = [] {
  device_limits limits = h100;
  limits.max_cluster_groups = 1;
  return limits;
}();

/// A batch of about 2^25 elements, which is far more than an H100's L2 cache holds.
std::size_t large_batch(const lengths& sizes) {
  std::size_t batch = 1 << 25;
  for (const std::size_t n : sizes) batch /= n;
  return batch;
}

any_descriptor transform(const lengths& sizes, domain kind = domain::complex) {
  any_descriptor fields(scalar_type::float32, kind, sizes);
  fields.number_of_transforms = large_batch(sizes);
  return fields;
}

/// The recipe that the search ranks first, and its schedule.
struct choice {
  choice(const planner::program& program, const device_limits& limits)
      : recipe(rank_recipes(program, limits).at(0).recipe),
        schedule(make_schedule(program, recipe, limits).value()) {}
  explicit choice(const any_descriptor& fields, const device_limits& limits = h100)
      : choice(lower(planner::validate(fields, direction::forward)), limits) {}

  /// The number of passes in each launch.
  [[nodiscard]] shape passes() const {
    shape counts;
    for (const launch& launch : schedule.launches) counts.push_back(std::ssize(launch.passes));
    return counts;
  }
  [[nodiscard]] const launch& first_launch() const { return schedule.launches.at(0); }
  [[nodiscard]] const tile_recipe& first_tile() const { return first_launch().recipe.tiles.at(0); }
  [[nodiscard]] const axis_recipe& first_axis() const { return first_tile().axes.at(0); }

  friend std::ostream& operator<<(std::ostream& out, const choice& chosen) {
    return out << to_text(chosen.recipe);
  }

  gpu::recipe recipe;
  gpu::schedule schedule;
};

choice circular_convolution(const lengths& sizes, domain kind, std::size_t batch) {
  any_convolution_descriptor fields(scalar_type::float32, kind, sizes, lengths(sizes.size(), 3));
  fields.mode = convolution_mode::circular;
  fields.number_of_transforms = batch;
  // The tile that commit allows a convolution: half of a group's shared memory.
  const std::int64_t tile_points = h100.group_local_bytes / 2 / point_bytes(fields.precision);
  return {lower(planner::validate(fields), {tile_points}).apply, h100};
}

const shape one_pass{1};

TEST(choices, a_smooth_length_that_fits_a_tile_is_one_direct_pass) {
  for (const std::size_t n : {12, 243, 1000, 4096, 20000}) {
    const choice chosen(transform({n}));
    EXPECT_EQ(chosen.passes(), one_pass) << chosen;
    EXPECT_EQ(chosen.first_axis().method, fft_method::direct) << chosen;
  }
}

TEST(choices, a_small_prime_is_one_butterfly) {
  for (const int prime : {13, 17, 31}) {
    const choice chosen(transform({static_cast<std::size_t>(prime)}));
    EXPECT_EQ(chosen.first_axis(), (axis_recipe{fft_method::direct, {prime}})) << chosen;
  }
}

TEST(choices, a_prime_with_smooth_p_minus_1_takes_rader) {
  for (const std::size_t prime : {127, 257, 1009, 8191}) {
    const choice chosen(transform({prime}));
    EXPECT_EQ(chosen.passes(), one_pass) << chosen;
    EXPECT_EQ(chosen.first_axis().method, fft_method::rader) << chosen;
  }
}

TEST(choices, other_lengths_with_a_large_prime_take_bluestein_in_one_tile) {
  for (const std::size_t n : {2 * 419 + 1, 2 * 1019 + 1, 2 * 509}) {
    const choice chosen(transform({n}));
    EXPECT_EQ(chosen.passes(), one_pass) << chosen;
    EXPECT_EQ(chosen.first_axis().method, fft_method::bluestein) << chosen;
  }
}

TEST(choices, a_long_prime_is_a_convolution_of_three_fused_passes) {
  const choice chosen(transform({100003}));
  EXPECT_GT(chosen.recipe.cuts.at(0).padded, 0) << chosen;
  EXPECT_EQ(chosen.passes(), shape{3}) << chosen;
}

TEST(choices, real_and_cosine_transforms_are_one_pass_of_half_the_length) {
  any_descriptor cosine = transform({1024}, domain::trigonometric);
  cosine.kinds = {trigonometric_kind::dct2};
  for (const any_descriptor& fields : {transform({1024}, domain::real), cosine}) {
    const choice chosen(fields);
    EXPECT_EQ(chosen.passes(), one_pass) << chosen;
    EXPECT_EQ(chosen.first_axis().points(), 512) << chosen;
  }
}

TEST(choices, a_small_plane_or_volume_is_one_tile) {
  for (const lengths& sizes : {lengths{16, 16}, {128, 128}, {16, 16, 16}}) {
    const choice chosen(transform(sizes));
    EXPECT_EQ(chosen.passes(), one_pass) << chosen;
    EXPECT_EQ(chosen.first_tile().axes.size(), sizes.size()) << chosen;
  }
}

TEST(choices, a_plane_volume_or_line_that_fits_a_cluster_is_one_pass) {
  for (const lengths& sizes : {lengths{256, 256}, {32, 32, 32}, {32768}, {48000}}) {
    const choice chosen(transform(sizes));
    EXPECT_EQ(chosen.passes(), one_pass) << chosen;
    EXPECT_EQ(chosen.first_tile().level, tile_level::cluster) << chosen;
  }
}

TEST(choices, a_real_plane_that_fits_a_cluster_is_one_pass) {
  for (const direction way : {direction::forward, direction::backward}) {
    const choice chosen(lower(planner::validate(transform({256, 256}, domain::real), way)), h100);
    EXPECT_EQ(chosen.passes(), one_pass) << chosen;
  }
}

TEST(choices, a_large_plane_or_long_line_is_one_fused_launch_unless_groups_cannot_wait) {
  device_limits cannot_wait = without_clusters;
  cannot_wait.groups_can_wait = false;
  for (const lengths& sizes : {lengths{512, 512}, {1024, 1024}, {65536}}) {
    const choice fused(transform(sizes), without_clusters), separate(transform(sizes), cannot_wait);
    EXPECT_EQ(fused.passes(), shape{2}) << fused;
    EXPECT_EQ(separate.passes(), (shape{1, 1})) << separate;
  }
}

TEST(choices, data_that_stays_in_the_cache_is_not_fused) {
  any_descriptor fields = transform({512, 512});
  fields.number_of_transforms = 2;
  const choice chosen(fields);
  EXPECT_EQ(chosen.passes(), (shape{1, 1})) << chosen;
}

TEST(choices, a_long_line_in_place_goes_through_a_ring_that_fits_the_cache) {
  any_descriptor fields = transform({262144});
  fields.placement = placement::in_place;
  const choice chosen(fields);
  EXPECT_GT(chosen.first_launch().ring_slots, 0) << chosen;
  EXPECT_EQ(chosen.schedule.chunk, chosen.schedule.batch) << chosen;
  EXPECT_LT(chosen.schedule.workspace_bytes, static_cast<std::size_t>(h100.cache_bytes) / 2);
}

TEST(choices, a_large_backward_real_plane_keeps_its_rows_on_cache_lines) {
  for (const lengths& sizes : {lengths{1024, 1024}, {1080, 1920}, {2048, 2048}}) {
    const choice chosen(
        lower(planner::validate(transform(sizes, domain::real), direction::backward)), h100);
    const planner::side& rows = chosen.schedule.launches.back().passes.back().load;
    EXPECT_EQ(rows.strides.at(0) * 8 % h100.cache_line_bytes, 0) << chosen;
  }
}

TEST(choices, a_card_with_slow_doubles_spends_less_arithmetic_on_them) {
  device_limits geforce = h100;
  geforce.floats_per_double = 64;
  const auto arithmetic = [](std::size_t n, const device_limits& limits) {
    any_descriptor fields = transform({n});
    fields.precision = scalar_type::float64;
    const choice chosen(fields, limits);
    const tile_work work =
        work_of(chosen.first_launch(), 0, chosen.first_tile(), fields.precision, limits);
    double sum = 0;
    for (const stage_work& stage : work.stages) sum += work.tiles * stage.items * stage.arithmetic;
    return sum;
  };
  for (const std::size_t n : {1024, 3000, 4096}) {
    EXPECT_LT(arithmetic(n, geforce), arithmetic(n, h100)) << n;
  }
}

TEST(choices, a_convolution_that_fits_a_tile_is_one_pass) {
  for (const lengths& sizes : {lengths{1024}, {4096}, {64, 64}}) {
    const choice chosen = circular_convolution(sizes, domain::complex, large_batch(sizes));
    EXPECT_EQ(chosen.passes(), one_pass) << chosen;
    EXPECT_TRUE(chosen.first_launch().passes.at(0).filter) << chosen;
  }
}

// kernel_test.cpp runs the same convolutions on a CUDA device.
TEST(choices, a_larger_convolution_is_one_fused_launch) {
  for (const lengths& sizes : {lengths{400000}, {600, 800}}) {
    for (const domain kind : {domain::complex, domain::real}) {
      const choice chosen = circular_convolution(sizes, kind, large_batch(sizes));
      EXPECT_EQ(chosen.passes(), shape{3}) << chosen;
    }
  }
}

TEST(choices, a_line_of_twice_the_shared_memory_lives_in_registers) {
  const choice cramped(transform({8192}), test::small_gpu_limits()), roomy(transform({8192}));
  EXPECT_EQ(cramped.passes(), one_pass) << cramped;
  EXPECT_EQ(cramped.first_tile().level, tile_level::registers) << cramped;
  EXPECT_EQ(roomy.first_tile().level, tile_level::shared_memory) << roomy;
}

TEST(choices, a_tile_that_has_its_sm_to_itself_prefetches) {
  const choice alone(transform({16384}), without_clusters);
  EXPECT_EQ(alone.first_launch().recipe.resident, 1) << alone;
  EXPECT_TRUE(alone.first_launch().recipe.prefetch) << alone;
}

TEST(choices, other_tiles_prefetch_only_in_bulk_and_from_beyond_the_cache) {
  device_limits older = without_clusters;
  older.has_cache_control = false;
  any_descriptor cached = transform({4093});
  cached.number_of_transforms = 256;
  EXPECT_TRUE(choice(transform({4093})).first_launch().recipe.prefetch);
  EXPECT_FALSE(choice(transform({4093}), older).first_launch().recipe.prefetch);
  EXPECT_FALSE(choice(cached).first_launch().recipe.prefetch);
}

TEST(choices, a_real_line_that_fits_a_cluster_is_one_paired_pass) {
  const choice chosen(transform({65536}, domain::real));
  EXPECT_EQ(chosen.passes(), one_pass) << chosen;
  EXPECT_TRUE(chosen.first_tile().paired) << chosen;
}

TEST(choices, short_lines_and_columns_get_coalesced_accesses) {
  any_descriptor columns = transform({256});
  columns.forward_strides =
      columns.backward_strides = {static_cast<std::int64_t>(columns.number_of_transforms)};
  columns.forward_distance = columns.backward_distance = 1;
  for (const any_descriptor& fields : {transform({8}), transform({17}), columns}) {
    const choice chosen(fields);
    const tile_work work =
        work_of(chosen.first_launch(), 0, chosen.first_tile(), fields.precision, h100);
    EXPECT_GE(std::min(work.load.warp_run, work.store.warp_run), h100.cache_line_bytes) << chosen;
  }
}

TEST(choices, padding_frees_a_power_of_two_of_bank_conflicts) {
  for (const std::size_t n : {256, 1024, 4096}) {
    const choice chosen(transform({n}));
    const launch& launch = chosen.first_launch();
    EXPECT_LT(config_of(launch, 0, launch.recipe, scalar_type::float32, h100).conflicts, 1.1)
        << chosen;
  }
}

TEST(occupancy, divides_the_registers_and_the_l1_array_of_an_h100) {
  EXPECT_EQ(registers_available(h100, 1024, 2), 32);
  EXPECT_EQ(registers_available(h100, 32, 1), 255);
  // Thirteen warps put four in one partition, and so count as sixteen.
  EXPECT_EQ(registers_available(h100, 13 * 32, 1), 128);
  EXPECT_EQ(shared_bytes_available(h100, 2), 113 << 10);
  EXPECT_EQ(l1_bytes_left(h100, 1, 227 << 10), 32 << 10);
  // Four groups of 24 KiB, with 1 KiB reserved for each, just fit the 100 KiB configuration.
  EXPECT_EQ(l1_bytes_left(h100, 4, 24 << 10), 160 << 10);
}

}  // namespace
}  // namespace tilefft::gpu
