#include "cli/audio.hpp"

#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include <tilefft/tilefft.hpp>

namespace tilefft::cli {

audio read_audio(const std::string& path) {
  const auto refuse = [&](const std::string& why) { throw std::runtime_error(path + ": " + why); };
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(sf_open(path.c_str(), SFM_READ, &info),
                                                         sf_close);
  if (!file) refuse(sf_strerror(nullptr));

  // Read in blocks, since a header may claim any length.
  constexpr sf_count_t block_frames = 4096;
  std::vector<float> block(block_frames * info.channels);
  audio sound{{}, static_cast<double>(info.samplerate)};
  while (const sf_count_t count = sf_readf_float(file.get(), block.data(), block_frames)) {
    for (sf_count_t i = 0; i < count; ++i) {
      const float* const frame = &block[i * info.channels];
      const float mean = std::accumulate(frame, frame + info.channels, 0.0F) / info.channels;
      if (!(std::abs(mean) < 1e18F))
        refuse("it holds a sample that is NaN, or too large to square");
      sound.samples.push_back(mean);
    }
    if (sound.samples.size() > 1 << 29) refuse("it has more than 2^29 samples; cut it into parts");
  }
  if (sf_error(file.get()) != SF_ERR_NO_ERROR) refuse(sf_strerror(file.get()));
  if (sound.samples.empty()) refuse("it has no samples");
  return sound;
}

power_grid power_spectra(const queue& target, const audio& sound, std::size_t length,
                         std::size_t hop) {
  const std::size_t frames = sound.samples.size() / hop + 1, bins = length / 2 + 1;
  if (frames > (1 << 30) / bins) {
    throw std::runtime_error(
        "the spectrogram has more than 2^30 values; raise --hop or lower --length");
  }
  std::vector<float> window(length);
  for (std::size_t k = 0; k < length; ++k) {
    window[k] = 0.5 - 0.5 * std::cos(2 * std::numbers::pi * k / length);
  }

  descriptor<float, domain::real> desc({length});
  desc.number_of_transforms = frames;
  desc.forward_distance = hop;
  desc.forward_scale = 4.0 / length;  // The window sums to length / 2, and a sine fills two bins.
  desc.forward_load = make_callback<float, const float*>(
      [](auto x, auto at, auto weights) { return x * weights[at.index(0)]; });
  desc.forward_store =
      make_callback<std::complex<float>>([](auto bin, auto /*at*/) { return tilefft::norm(bin); });

  // Half a frame of silence at each end centres the first frame on the first sample.
  buffer<float> signal(target, sound.samples.size() + length);
  signal.write(std::vector<float>(length / 2));
  signal.write(sound.samples, length / 2);
  signal.write(std::vector<float>(length - length / 2), length / 2 + sound.samples.size());
  const buffer<float> weights(target, window);
  buffer<float> power(target, frames * bins);
  desc.commit(target).compute_forward(signal, power, {.load_arguments = {weights}});
  return {power.to_host(), bins, sound.rate / hop, length / sound.rate};
}

}  // namespace tilefft::cli
