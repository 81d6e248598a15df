// Tiles that a cluster of groups shares. Run it with TILEFFT_TEST_LIMITS=clusters.

#include <gtest/gtest.h>

#include <random>

#include "gpu/search/search.hpp"
#include "plan/lower.hpp"
#include "support/check.hpp"
#include "support/depth.hpp"
#include "support/message.hpp"
#include "tuning_fixture.hpp"

namespace tilefft::test {
namespace {

using enum direction;

class clusters : public tuning {
 protected:
  void expect_clustered(const std::string& recipe, const any_descriptor& fields,
                        direction direction) const {
    expect_right_with(recipe, fields, direction, "in clusters");
  }
};

TEST_F(clusters, spread_the_digit_of_any_stage) {
  for (const std::string spread : {"", " spread=1", " spread=2"}) {
    expect_clustered(
        "cut launch threads=24 tile cluster groups=3" + spread + " axis direct radices=6x9x15",
        in_place(transform(domain::complex, {810}, 3)), forward);
  }
}

TEST_F(clusters, deal_out_butterflies_that_do_not_divide_evenly) {
  expect_clustered(
      "cut launch threads=16 tile widths=1x3 cluster groups=4 axis direct radices=8x5x7",
      transform(domain::complex, {280}, 7), backward);
}

TEST_F(clusters, convolve) {
  expect_clustered("cut launch threads=32 tile cluster groups=4 axis bluestein radices=16x8x8",
                   transform(domain::complex, {499}, 2), forward);
}

TEST_F(clusters, multiply_by_a_filter) {
  const auto line = circular(domain::complex, {1024}, 3),
             plane = circular(domain::complex, {32, 36}, 3);
  save("cut launch threads=32 tile widths=1x2 cluster groups=8 axis direct radices=16x8x8", line);
  expect_right(line, "in clusters");
  save(
      "cut passes=3 launch threads=32 tile cluster groups=4 axis direct radices=6x6 axis direct "
      "radices=8x4",
      plane);
  expect_right(plane, "in clusters");
}

TEST_F(clusters, keep_each_bin_of_a_real_plane_beside_its_mirror_image) {
  const std::string start = "cut passes=2 launch threads=32 tile cluster groups=3";
  expect_clustered(start + " axis direct radices=5x3 axis direct radices=12x5",
                   transform(domain::real, {60, 30}, 2), forward);
  expect_clustered(start + " spread=3 axis direct radices=4x3 axis direct radices=5x12",
                   transform(domain::real, {60, 24}, 2), backward);
}

TEST_F(clusters, pair_butterflies_within_a_group_or_across_all) {
  const std::string tile = " launch threads=16 tile paired cluster groups=3";
  for (const direction direction : {forward, backward}) {
    const bool pulls = direction == forward;
    expect_clustered("cut" + tile + (pulls ? " spread=2" : "") + " axis direct radices=6x7x9",
                     transform(domain::real, {756}, 2), direction);
    for (const std::string spread : {"", " spread=3"}) {
      expect_clustered(
          message("cut passes=2", tile, spread, " axis direct radices=5x2 axis direct radices=6x6"),
          transform(domain::real, {36, 20}, 2), direction);
    }
  }
}

TEST_F(clusters, are_right_for_random_transforms) {
  std::mt19937 random(std::stoul(environment("TILEFFT_TEST_SEED", "0")));
  const int count = test_depth() <= depth::light ? 3 : 60;
  for (int done = 0, tried = 0; done < count; ++tried) {
    ASSERT_LT(tried, 100 * count);
    std::vector<std::size_t> lengths(1 + random() % 3);
    const std::size_t most = std::array{1500, 40, 10}[lengths.size() - 1];
    for (std::size_t& n : lengths) n = (1 + random() % most) * (1 + random() % 4);
    any_descriptor fields = transform(static_cast<domain>(random() % 3), lengths, 2 + random() % 6);
    vary(fields, random);
    const direction direction = random() % 2 == 0 ? forward : backward;
    auto ranked =
        gpu::rank_recipes(lower(planner::validate(fields, direction)), device().limits, 40);
    std::erase_if(ranked, [](const gpu::ranked_recipe& choice) {
      return to_text(choice.recipe).find("cluster") == std::string::npos;
    });
    if (ranked.empty()) continue;
    expect_clustered(to_text(ranked[random() % ranked.size()].recipe), fields, direction);
    ++done;
  }
}

}  // namespace
}  // namespace tilefft::test
