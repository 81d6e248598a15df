// Finds three tones in noise: spectrum, power, the strongest peaks, and a histogram of the levels.
// Nothing leaves the device until the results are read at the end.
// Usage: example-peaks [DEVICE]

#include <cmath>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

#include <tilefft/primitives.hpp>
#include <tilefft/tilefft.hpp>

namespace tf = tilefft;

namespace {

constexpr int length = 1 << 16, bins = length / 2 + 1;
const std::vector<int> tones{4400, 12000, 777};  // In cycles, from the loudest down.

std::vector<float> noisy_tones() {
  std::mt19937 random(1);
  std::normal_distribution<float> noise;
  std::vector<float> signal(length);
  for (int t = 0; t < length; ++t) {
    signal[t] = noise(random);
    for (std::size_t i = 0; i < tones.size(); ++i) {
      signal[t] +=
          static_cast<float>(std::sin(2 * std::numbers::pi * tones[i] * t / length) / (2 << i));
    }
  }
  return signal;
}

}  // namespace

int main(int argc, char** argv) try {
  const tf::queue queue(argc > 1 ? tf::find_device(argv[1]) : tf::best_device());
  const tf::buffer<float> signal(queue, noisy_tones());
  std::vector<int> numbers(bins);
  std::iota(numbers.begin(), numbers.end(), 0);
  tf::buffer<int> frequency(queue, numbers);
  tf::buffer<std::complex<float>> spectrum(queue, bins);
  tf::buffer<float> decibels(queue, bins);
  tf::buffer<int> counts(queue, 12);

  tf::descriptor<float, tf::domain::real>({length}).commit(queue).compute_forward(signal, spectrum);
  tf::transform(queue, spectrum, decibels,
                [](auto z) { return 10 * tf::log10(tf::norm(z) / length); });
  tf::radix_sort_pairs(queue, decibels, decibels, frequency, frequency, {.descending = true});
  tf::histogram_even(queue, decibels, counts, -80, 40);

  std::vector<int> strongest(tones.size());
  std::vector<float> levels(tones.size());
  frequency.read(strongest);
  decibels.read(levels);
  for (std::size_t i = 0; i < tones.size(); ++i) {
    std::printf("A peak at %5d cycles, %.1f dB above the noise\n", strongest[i], levels[i]);
  }
  int level = -80, counted = 0;
  for (const int count : counts.to_host()) {
    std::printf("%4d to %3d dB: %5d bins\n", level, level + 10, count);
    level += 10;
    counted += count;
  }
  return strongest == tones && counted == bins ? 0 : 1;
} catch (const tf::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
