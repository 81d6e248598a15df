#include "primitives/common.hpp"

namespace primitives_test {
namespace {

TEST(histogram, bins_integers_whose_range_the_bins_do_not_divide) {
  guarded samples(vector{2, 6, 7, 2, 3, 0, 2, 2, 6, 999});
  guarded<uint64_t> counts(7);
  tf::histogram_even(queue(), *samples, *counts, 0, 12);
  counts.expect({1, 5, 0, 2, 1, 0, 0});
}

/// Ranges of every magnitude, with samples on both sides of the edges.
template <class Sample, class Level>
void expect_exact_bins() {
  __extension__ using exact = __int128;
  std::mt19937_64 random(sizeof(Sample));
  const auto any_level = [&] {
    return static_cast<Level>(static_cast<Level>(random()) >> random() % (8 * sizeof(Level)));
  };
  for (int trial = 0; trial < (reaches(depth::light) ? 200 : 3); ++trial) {
    const auto [lower, upper] =
        trial == 0 ? std::pair(std::numeric_limits<Level>::min(), std::numeric_limits<Level>::max())
                   : std::minmax({any_level(), any_level()});
    if (lower == upper) continue;
    const exact width = exact{upper} - lower, bins = 1 + random() % 64;
    const auto samples = random_values(200, [&, lower = lower](uint64_t bits) {
      return static_cast<Sample>(lower + width * (bits % (bins + 1)) / bins + (bits >> 62) - 1);
    });
    vector<uint32_t> wanted(static_cast<std::size_t>(bins));
    for (const exact x : samples) {  // NOLINT(bugprone-signed-char-misuse): they are numbers.
      if (x >= lower && x < upper) ++wanted[static_cast<std::size_t>((x - lower) * bins / width)];
    }
    guarded in(samples);
    guarded<uint32_t> counts(wanted.size());
    tf::histogram_even(queue(), *in, *counts, lower, upper);
    counts.expect(wanted);
  }
}

TEST(histogram, is_exact_for_every_integer_type_and_range) {
  expect_exact_bins<uint64_t, uint64_t>();
  expect_exact_bins<int, int>();
  if (!reaches(depth::gpu)) return;
  expect_exact_bins<int64_t, int64_t>();
  expect_exact_bins<uint64_t, int64_t>();
  expect_exact_bins<uint32_t, int>();
  expect_exact_bins<std::int16_t, uint32_t>();
  expect_exact_bins<std::int8_t, std::int16_t>();
}

vector<tf::histogram_config> histogram_configs() {
  return {{}, small<tf::histogram_config>(), {.local_bins = 0}};
}

TEST(histogram, counts_three_of_four_channels_of_bytes) {
  for_each_case(histogram_configs(), [](std::size_t pixels, const auto& options) {
    const auto samples = random_integers<std::uint8_t>(4 * pixels);
    vector<int> red(256), green(3), blue(1000);
    for (std::size_t p = 0; p < pixels; ++p) {
      ++red[samples[4 * p]];
      if (samples[4 * p + 1] < 30) ++green[samples[4 * p + 1] / 10];
      ++blue[(samples[4 * p + 2] + 100) * 2];
    }
    guarded in(samples);
    guarded<int> reds(256), greens(3), blues(1000);
    tf::histogram_even<4>(queue(), *in, std::array{*reds, *greens, *blues}, std::array{0, 0, -100},
                          std::array{256, 30, 400}, options);
    reds.expect(red);
    greens.expect(green);
    blues.expect(blue);
  });
}

TEST(histogram, bins_reals_evenly_and_by_edges) {
  for_each_case(histogram_configs(), [](std::size_t count, const auto& options) {
    const auto samples = random_values(count, [](uint64_t bits) {
      return bits % 50 == 0 ? NAN : static_cast<float>(bits % 1000) / 8 - 20;
    });
    const vector<int> edges{-10, -3, 0, 0, 1, 50, 64};
    vector<uint64_t> even(1 << 17), uneven(edges.size() - 1);
    for (const float x : samples) {
      if (x >= 0 && x < 64) ++even[static_cast<std::size_t>(x * 2048)];
      if (x >= -10 && x < 64) {
        ++uneven[std::upper_bound(edges.begin(), edges.end(), x) - edges.begin() - 1];
      }
    }
    guarded in(samples, 1);
    guarded edge_array(edges);
    guarded<uint64_t> even_out(even.size()), uneven_out(uneven.size());
    tf::histogram_even(queue(), *in, *even_out, 0.0F, 64.0F, options);
    tf::histogram_range(queue(), *in, *uneven_out, *edge_array, options);
    even_out.expect(even);
    uneven_out.expect(uneven);
  });
}

}  // namespace
}  // namespace primitives_test
