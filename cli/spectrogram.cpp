#include <algorithm>
#include <cmath>
#include <memory>

#include <tilefft/descriptor.hpp>

#include "cli/audio.hpp"
#include "cli/command.hpp"
#include "cli/file_name.hpp"
#include "support/os/output_file.hpp"

namespace tilefft::cli {
namespace {

struct spectrogram_options {
  std::string input, output;
  device_option device;
  std::size_t length = 0, hop = 0, max_frequency = 0;
  int range = 80;
};

void draw_spectrogram(const spectrogram_options& options) {
  const os::output_file output(output_path(options.output), {input_path(options.input)});
  const device target = options.device.find();
  const audio sound = read_audio(options.input);
  // 25 ms tells a voice's harmonics apart, and its syllables too.
  const std::size_t usual_length = std::max<std::size_t>(std::llround(0.025 * sound.rate), 16);
  const std::size_t length =
      options.length > 0 ? options.length : next_fast_length(usual_length, target, domain::real);
  // A frame for each column of pixels, and at least enough overlap that no sample is missed.
  const std::size_t usual_hop =
      std::clamp<std::size_t>(sound.length() / chart_columns, 1, length / 2);
  const power_grid grid =
      power_spectra(queue(target), sound, length, options.hop > 0 ? options.hop : usual_hop);

  chart_limits limits{sound.length() / sound.rate, sound.rate / 2, 1.0 * options.range};
  if (options.max_frequency > 0)
    limits.hertz = std::min<double>(limits.hertz, options.max_frequency);
  output.write({draw_chart(grid, limits).to_png()});
}

const command spectrogram_command([](CLI::App& program) {
  const auto options = std::make_shared<spectrogram_options>();
  CLI::App& sub = *program.add_subcommand("spectrogram", "Draw the spectrogram of a sound");
  sub.add_option("input", options->input, "The sound to read: WAV, FLAC, Ogg and more")->required();
  sub.add_option("-o,--output", options->output, "The PNG file to write, or - for stdout")
      ->required();
  options->device.add_to(sub);
  sub.add_option("--length", options->length, "Samples in a frame (default: about 25 ms)")
      ->check(count_from(2));
  sub.add_option("--hop", options->hop, "Samples between frames (default: to suit the picture)")
      ->check(count_from(1));
  sub.add_option("--max-frequency", options->max_frequency, "The top of the picture, in Hz")
      ->check(count_from(1));
  sub.add_option("--range", options->range, "Decibels to show below the loudest point")
      ->check(CLI::Range(1, 300))
      ->capture_default_str();
  sub.callback([options] { draw_spectrogram(*options); });
});

}  // namespace
}  // namespace tilefft::cli
