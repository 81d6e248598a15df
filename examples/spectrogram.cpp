// A power spectrogram in one plan: overlapping frames of 16-bit samples, a window as they are
// loaded, and the power as it is stored. It follows the pitch of a rising tone.
// Usage: example-spectrogram [DEVICE]

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <numbers>
#include <vector>

#include <tilefft/tilefft.hpp>

namespace tf = tilefft;
using std::numbers::pi;

int main(int argc, char** argv) try {
  const tf::queue queue(argc > 1 ? tf::find_device(argv[1]) : tf::best_device());
  constexpr std::size_t rate = 16000, length = 400, hop = 160, bins = length / 2 + 1;

  // One second of a tone whose frequency at time t is 1000 + 4000 t hertz.
  std::vector<std::int16_t> sound(rate);
  for (std::size_t i = 0; i < sound.size(); ++i) {
    const double t = 1.0 * i / rate;
    sound[i] = std::lround(30000 * std::sin(2 * pi * (1000 * t + 2000 * t * t)));
  }
  std::vector<float> hann(length);
  for (std::size_t k = 0; k < length; ++k) hann[k] = 0.5 - 0.5 * std::cos(2 * pi * k / length);

  tf::descriptor<float, tf::domain::real> desc({length});
  desc.number_of_transforms = (sound.size() - length) / hop + 1;
  desc.forward_distance = hop;
  desc.forward_load = tf::make_callback<std::int16_t, const float*>(
      [](auto sample, auto at, auto window) { return sample / 32768.0F * window[at.index(0)]; });
  desc.forward_store =
      tf::make_callback<std::complex<float>>([](auto bin, auto /*at*/) { return tf::norm(bin); });

  const tf::buffer<std::int16_t> samples(queue, sound);
  const tf::buffer<float> window(queue, hann);
  tf::buffer<float> power(queue, desc.output_count(tf::direction::forward));
  desc.commit(queue).compute_forward(samples, power, {.load_arguments = {window}});

  const std::vector<float> picture = power.to_host();
  constexpr double bin_hertz = 1.0 * rate / length;
  double worst = 0;
  for (std::size_t frame = 0; frame < desc.number_of_transforms; ++frame) {
    const float* const spectrum = &picture[frame * bins];
    const double heard = (std::max_element(spectrum, spectrum + bins) - spectrum) * bin_hertz;
    const double t = (frame * hop + length / 2.0) / rate;
    worst = std::max(worst, std::abs(heard - (1000 + 4000 * t)));
    if (frame % 16 == 0) std::printf("%.2f s: %4.0f Hz\n", t, heard);
  }
  std::printf("The pitch is off by at most %.0f Hz, in bins of %.0f Hz.\n", worst, bin_hertz);
  return worst <= bin_hertz / 2 ? 0 : 1;
} catch (const tf::error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
