#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <tilefft/queue.hpp>

#include "cli/power_chart.hpp"

namespace tilefft::cli {

struct audio {
  std::vector<std::vector<float>> channels;  ///< Full scale is 1.
  double rate = 0;                           ///< Samples a second.

  /// The samples in each channel.
  [[nodiscard]] std::size_t length() const { return channels.front().size(); }
};

/// Reads any format that libsndfile knows, of 1 to 2^29 samples a channel. The path "-" is the
/// standard input.
audio read_audio(const std::string& path);

/// The power spectra of Hann-windowed frames of `length` samples, centred `hop` samples apart.
/// The channels' powers are averaged, since their samples could cancel.
/// A full-scale sine at the frequency of a bin has a power of 1. At most 2^30 values.
power_grid power_spectra(const queue& target, const audio& sound, std::size_t length,
                         std::size_t hop);

}  // namespace tilefft::cli
