#include "cli/audio.hpp"

#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <stdexcept>
#include <utility>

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
  audio sound{std::vector<std::vector<float>>(info.channels), static_cast<double>(info.samplerate)};
  while (const sf_count_t count = sf_readf_float(file.get(), block.data(), block_frames)) {
    for (sf_count_t i = 0; i < count * info.channels; ++i) {
      if (!(std::abs(block[i]) < 1e18F)) {
        refuse("it holds a sample that is NaN, or too large to square");
      }
      sound.channels[i % info.channels].push_back(block[i]);
    }
    if (sound.length() > 1 << 29) refuse("it has more than 2^29 samples; cut it into parts");
  }
  if (sf_error(file.get()) != SF_ERR_NO_ERROR) refuse(sf_strerror(file.get()));
  if (sound.length() == 0) refuse("it has no samples");
  return sound;
}

power_grid power_spectra(const queue& target, const audio& sound, std::size_t length,
                         std::size_t hop) {
  const std::size_t frames = sound.length() / hop + 1, bins = length / 2 + 1;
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
  buffer<float> signal(target, sound.length() + length);
  signal.write(std::vector<float>(length / 2));
  signal.write(std::vector<float>(length - length / 2), length / 2 + sound.length());
  const buffer<float> weights(target, window);
  buffer<float> power(target, frames * bins);
  const auto committed = desc.commit(target);

  std::vector<float> mean(frames * bins);
  const float weight = 1.0F / sound.channels.size();
  for (const std::vector<float>& channel : sound.channels) {
    signal.write(channel, length / 2);
    committed.compute_forward(signal, power, {.load_arguments = {weights}});
    std::ranges::transform(mean, power.to_host(), mean.begin(),
                           [&](float sum, float value) { return sum + weight * value; });
  }
  return {std::move(mean), bins, sound.rate / hop, length / sound.rate};
}

}  // namespace tilefft::cli
