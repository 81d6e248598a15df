// The paths that only long transforms take on a real GPU. Run it with TILEFFT_TEST_LIMITS=tiny.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include <tilefft/tilefft.hpp>

#include "gpu/codegen/kernel_writer.hpp"
#include "gpu/search/search.hpp"
#include "gpu/tuning_file.hpp"
#include "ir/printer.hpp"
#include "plan/lower.hpp"
#include "runtime/cuda/nvrtc.hpp"
#include "support/check.hpp"
#include "support/depth.hpp"
#include "support/gpu_limits.hpp"
#include "tuning_fixture.hpp"

namespace tilefft::test {
namespace {

using enum direction;

TEST(chunks, keep_the_workspace_under_its_cap) {
  any_descriptor fields = transform(domain::real, {4006}, 7);
  fields.max_workspace_bytes = 200000;
  expect_right(fields, forward, "chunks");
  EXPECT_LE(fields.commit(test_queue()).workspace_bytes(forward), 200000U);
  fields.max_workspace_bytes = 100;
  EXPECT_THROW(static_cast<void>(fields.commit(test_queue())), invalid_configuration);
}

/// Saves the recipe of a model in which device memory is very slow, so that small data is fused.
class fused_passes : public tuning {
 protected:
  /// Whether the recipe does fuse passes.
  [[nodiscard]] bool save_recipe(const any_descriptor& fields, direction direction) const {
    const planner::program program = lower(planner::validate(fields, direction));
    const gpu::recipe recipe =
        gpu::rank_recipes(program, device().limits, 1, {.dram_byte = 100}).at(0).recipe;
    save(to_text(recipe), fields, direction);
    return std::ranges::any_of(recipe.launches,
                               [](const auto& launch) { return launch.tiles.size() > 1; });
  }

  void expect_fused(const any_descriptor& fields, direction direction) const {
    EXPECT_TRUE(save_recipe(fields, direction));
    expect_right(fields, direction, "in pieces");
  }
};

TEST(tiles_in_registers, take_lines_that_shared_memory_cannot) {
  expect_right(transform(domain::complex, {640}, 5), forward, "held");
  expect_right(in_place(transform(domain::complex, {23, 27}, 3)), backward, "held");
  expect_right(transform(domain::complex, {317}, 3), forward, "held");
  expect_right(transform(domain::real, {1200}, 3), forward, "held");
  expect_right(transform(domain::real, {1260}, 3), backward, "held");
}

TEST(tiles_in_registers, take_four_times_the_shared_memory) {
  expect_right(transform(domain::complex, {1200}, 3), forward, "held");
  any_descriptor doubles = transform(domain::real, {1200}, 3);
  doubles.precision = scalar_type::float64;
  expect_right(doubles, backward, "held");
}

TEST_F(fused_passes, meet_in_the_output) {
  expect_fused(transform(domain::complex, {2400}, 31), forward);
  expect_fused(transform(domain::complex, {48, 50}, 31), forward);
}

TEST_F(fused_passes, reuse_the_slots_of_a_ring) {
  expect_fused(in_place(transform(domain::complex, {2560}, 31)), forward);
  expect_fused(transform(domain::real, {4800}, 33), backward);
  expect_fused(transform(domain::complex, {1439}, 63), forward);
}

TEST_F(fused_passes, discard_only_the_lines_that_a_tile_has_read) {
  // The rows of 37 bins start anywhere, and the last tile of each piece overhangs it.
  const any_descriptor planes = transform(domain::real, {35, 72}, 9);
  save(
      "cut cut launch threads=16 piece_kib=1 lag_kib=4 tile widths=1x8 axis direct radices=7x5 "
      "tile widths=4 paired axis direct radices=4x9",
      planes, backward);
  expect_right(planes, backward, "in pieces");
  EXPECT_NE(planes.commit(test_queue()).kernel_source(backward).find("discard_line"),
            std::string::npos);
}

TEST_F(fused_passes, are_right_for_random_transforms) {
  std::mt19937 random(std::stoul(environment("TILEFFT_TEST_SEED", "0")));
  const int count = test_depth() <= depth::light ? 3 : 30;
  for (int fused = 0, tried = 0; fused < count; ++tried) {
    ASSERT_LT(tried, 50 * count);
    std::vector<std::size_t> lengths(1 + random() % 3);
    const std::size_t most = std::array{6000, 200, 40}[lengths.size() - 1];
    std::size_t points = 1;
    for (std::size_t& n : lengths) points *= n = 2 + random() % most;
    any_descriptor fields =
        transform(static_cast<domain>(random() % 3), lengths, 60000 / points + 1 + random() % 3);
    vary(fields, random);
    const direction direction = random() % 2 == 0 ? forward : backward;
    if (!save_recipe(fields, direction)) continue;
    EXPECT_EQ(check(fields, direction, test_queue()).fault, "");
    ++fused;
  }
}

class full_size : public tuning {
 protected:
  void SetUp() override {
    if (test_queue().device().backend() != backend::cuda ||
        !environment("TILEFFT_TEST_LIMITS").empty()) {
      GTEST_SKIP() << "it needs a CUDA device with its own limits";
    }
  }
};

TEST_F(full_size, transforms_are_fused) {
  expect_right(in_place(transform(domain::complex, {262144}, 15)), backward, "in pieces");
  expect_right(transform(domain::real, {600, 1024}, 11), backward, "in pieces");
}

TEST_F(full_size, large_rings_are_discarded) {
  expect_right(transform(domain::real, {1080, 1920}, 7), backward, "in pieces");
  expect_right(in_place(transform(domain::complex, {1000000}, 7)), forward, "in pieces");
}

TEST_F(full_size, convolutions_are_fused) {
  for (const domain kind : {domain::complex, domain::real}) {
    expect_right(circular(kind, {400000}, 23), "in pieces");
    expect_right(circular(kind, {600, 800}, 19), "in pieces");
  }
}

TEST_F(full_size, tiles_live_in_clusters) {
  if (device().limits.max_cluster_groups < 16) GTEST_SKIP() << "it needs clusters of 16";
  expect_right(in_place(transform(domain::complex, {32768}, 131)), backward, "in clusters");
  expect_right(transform(domain::complex, {256, 256}, 67), forward, "in clusters");
  expect_right(transform(domain::real, {256, 256}, 131), forward, "in clusters");
  expect_right(transform(domain::real, {256, 256}, 131), backward, "in clusters");
}

TEST_F(tuning, prefetches_runs_of_contiguous_lines) {
  const any_descriptor fields = transform(domain::complex, {135}, 11);
  expect_right_with("cut launch threads=16 prefetch tile widths=1x3 axis direct radices=9x15",
                    fields, forward, "groups of 16 threads");
  EXPECT_NE(fields.commit(test_queue()).kernel_source(forward).find("prefetch"), std::string::npos);
}

TEST_F(tuning, rader_takes_radices_that_are_coprime_or_not) {
  const any_descriptor fields = transform(domain::complex, {181}, 3);
  for (const std::string radices : {"9x5x4", "5x6x6", "6x5x6", "2x10x9"}) {
    expect_right_with("cut launch threads=19 tile axis rader radices=" + radices, fields, forward,
                      "groups of 19 threads");
  }
}

TEST_F(tuning, saves_a_winner_that_later_commits_use) {
  any_descriptor fields = transform(domain::complex, {4}, 2);
  fields.planning = planning::measure;
  EXPECT_EQ(check(fields, forward, test_queue()).fault, "");
  const std::string saved = gpu::tuning_file::read(file);
  const std::size_t recipe = saved.rfind("\tcut launch");
  ASSERT_NE(recipe, std::string::npos) << saved;

  const std::size_t line = saved.find('\n') + 1;
  std::ofstream(file, std::ios::app) << saved.substr(line, recipe - line)
                                     << "\tcut launch threads=3 tile axis direct radices=2x2\n";
  clear_plan_cache();
  expect_right(transform(domain::complex, {4}, 2), forward, "groups of 3 threads");
}

TEST_F(tuning, leaves_a_foreign_file_as_it_was) {
  std::filesystem::create_directories(folder / "new");
  std::ofstream(file) << "tilefft tunings 2\n";
  any_descriptor fields = transform(domain::complex, {3}, 2);
  EXPECT_EQ(check(fields, forward, test_queue()).fault, "");
  fields.planning = planning::measure;
  EXPECT_THROW(static_cast<void>(fields.commit(test_queue())), error);
  EXPECT_EQ(gpu::tuning_file::read(file), "tilefft tunings 2\n");
}

TEST(cuda_text, compiles_with_nvrtc) {
  try {
    static_cast<void>(runtime::cuda::nvrtc_version(90));
  } catch (const unsupported_configuration& missing) {
    ASSERT_EQ(environment("CI"), "") << missing.what();
    GTEST_SKIP() << missing.what();
  }
  any_descriptor narrow = transform(domain::real, {254}, 1000);
  narrow.forward_storage_type = scalar_type::half;
  narrow.backward_storage_type = scalar_type::bfloat16;
  any_descriptor wide = transform(domain::trigonometric, {24, 83}, 1000);
  wide.precision = scalar_type::float64;
  const device_limits limits = h100_cuda_limits();
  for (const any_descriptor& fields : {narrow, wide, transform(domain::complex, {128, 128}, 1000),
                                       in_place(transform(domain::complex, {65536}, 1000))}) {
    const planner::program program = lower(planner::validate(fields, forward));
    const gpu::schedule schedule =
        make_schedule(program, gpu::rank_recipes(program, limits).at(0).recipe, limits).value();
    for (const auto& kernel : gpu::written_program(schedule, limits, true).kernels) {
      const runtime::cuda::compiled built =
          runtime::cuda::compile_cuda(print(kernel.code, ir::cuda), 90);
      EXPECT_FALSE(built.image.empty()) << built.log;
    }
  }
}

}  // namespace
}  // namespace tilefft::test
