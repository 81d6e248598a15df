// Real tiles whose last or first butterflies share a stage with the half spectrum.

#include <gtest/gtest.h>

#include <random>

#include "support/depth.hpp"
#include "support/message.hpp"
#include "tuning_fixture.hpp"

namespace tilefft::test {
namespace {

using enum direction;

class paired_tiles : public tuning {
 protected:
  void expect_paired(const std::string& recipe, const any_descriptor& fields,
                     direction direction) const {
    expect_right_with(recipe, fields, direction, "paired");
  }
};

TEST_F(paired_tiles, serve_lines_with_even_and_odd_radices) {
  for (const auto& [first, second] : {std::pair{4U, 6U}, {3, 4}, {5, 3}}) {
    const std::string recipe = message(
        "cut launch threads=5 tile widths=1x2 paired axis direct radices=", first, "x", second);
    const std::size_t length = 2UL * first * second;
    expect_paired(recipe, transform(domain::real, {length}, 3), forward);
    expect_paired(recipe, in_place(transform(domain::real, {length}, 3)), backward);
    save(recipe, circular(domain::real, {length}, 3));
    expect_right(circular(domain::real, {length}, 3), "paired");
  }
}

TEST_F(paired_tiles, serve_planes) {
  const std::string start = "cut passes=2 launch threads=12 tile paired axis direct radices=";
  for (const direction direction : {forward, backward}) {
    expect_paired(start + "3x2 axis direct radices=4x3", transform(domain::real, {12, 12}, 2),
                  direction);
    expect_paired(start + "5 axis direct radices=3x2x2", transform(domain::real, {12, 10}, 2),
                  direction);
  }
}

TEST_F(paired_tiles, live_in_registers) {
  const std::string tile = " launch threads=7 tile paired held axis direct radices=";
  for (const direction direction : {forward, backward}) {
    expect_paired("cut" + tile + "4x3x5", transform(domain::real, {120}, 3), direction);
    expect_paired("cut passes=2" + tile + "3x2 axis direct radices=4x3",
                  transform(domain::real, {12, 12}, 2), direction);
  }
}

TEST_F(paired_tiles, are_right_for_random_transforms) {
  std::mt19937 random(std::stoul(environment("TILEFFT_TEST_SEED", "0")));
  for (int done = 0; done < (test_depth() <= depth::light ? 3 : 40); ++done) {
    // The first axis of a tile is the real one, which is the last of the transform.
    std::vector<std::size_t> lengths(1 + random() % 2);
    std::string recipe = lengths.size() == 1 ? "cut" : "cut passes=2";
    recipe += message(" launch threads=", 4 + random() % 29, " tile paired",
                      std::array{"", "", " held", " held_in_quarters"}[random() % 4]);
    for (auto n = lengths.rbegin(); n != lengths.rend(); ++n) {
      const std::size_t most = lengths.size() == 1 ? 9 : 3;
      const std::size_t first = 2 + random() % most, second = 2 + random() % most;
      recipe += message(" axis direct radices=", first, "x", second);
      *n = first * second * (n == lengths.rbegin() ? 2 : 1);
    }
    any_descriptor fields = transform(domain::real, lengths, 1 + random() % 4);
    vary(fields, random);
    if (lengths.size() > 1) fields.precision = scalar_type::float32;
    expect_paired(recipe, fields, random() % 2 == 0 ? forward : backward);
  }
}

}  // namespace
}  // namespace tilefft::test
