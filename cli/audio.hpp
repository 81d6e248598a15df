#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <tilefft/queue.hpp>

#include "cli/power_chart.hpp"

namespace tilefft::cli {

struct audio {
  std::vector<float> samples;  ///< The mean of the channels. Full scale is 1.
  double rate = 0;             ///< Samples a second.
};

/// Reads any format that libsndfile knows, of 1 to 2^29 samples a channel.
audio read_audio(const std::string& path);

/// The power spectra of Hann-windowed frames of `length` samples, centred `hop` samples apart.
/// A full-scale sine at the frequency of a bin has a power of 1. At most 2^30 values.
power_grid power_spectra(const queue& target, const audio& sound, std::size_t length,
                         std::size_t hop);

}  // namespace tilefft::cli
