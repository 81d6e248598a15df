#include "cli/power_chart.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <numeric>

namespace tilefft::cli {
namespace {

constexpr int columns = chart_columns, rows = 500;
constexpr int left = 100, top = 44, bottom = top + rows;
constexpr int scale_left = left + columns + 40, scale_width = 24;
constexpr int tick_length = 6, gap = 10;

/// From black through purple and orange to pale yellow, always growing lighter.
colour colour_of(double level) {
  constexpr std::array<colour, 5> stops{
      {{0, 0, 8}, {70, 20, 120}, {190, 50, 100}, {250, 140, 40}, {255, 250, 200}}};
  const double place = std::clamp(level, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t below = std::min<std::size_t>(place, stops.size() - 2);
  colour mixed{};
  for (std::size_t c = 0; c < mixed.size(); ++c) {
    mixed[c] = std::lround(std::lerp(stops[below][c], stops[below + 1][c], place - below));
  }
  return mixed;
}

/// The cells, of `count`, that lie under a pixel: at least one.
std::pair<std::size_t, std::size_t> cells_under(int pixel, double cells_per_pixel,
                                                std::size_t count) {
  const auto first = std::min<std::size_t>(std::llround(pixel * cells_per_pixel), count - 1);
  return {first,
          std::clamp<std::size_t>(std::llround((pixel + 1) * cells_per_pixel), first + 1, count)};
}

/// The mean power under each pixel, in decibels, column after column from the bottom left.
std::vector<double> pixel_decibels(const power_grid& grid, const chart_limits& limits) {
  std::vector<double> decibels;
  for (int x = 0; x < columns; ++x) {
    const auto [first_frame, end_frame] = cells_under(
        x, limits.seconds * grid.frames_per_second / columns, grid.values.size() / grid.bins);
    for (int y = 0; y < rows; ++y) {
      const auto [first_bin, end_bin] =
          cells_under(y, limits.hertz * grid.bins_per_hertz / rows, grid.bins);
      double sum = 0;
      for (std::size_t frame = first_frame; frame < end_frame; ++frame) {
        const float* const spectrum = &grid.values[frame * grid.bins];
        sum = std::accumulate(spectrum + first_bin, spectrum + end_bin, sum);
      }
      decibels.push_back(10 * std::log10(sum / (end_frame - first_frame) / (end_bin - first_bin)));
    }
  }
  return decibels;
}

/// Calls `mark` with the pixel and the label of each round number from `low` to `high`.
void for_each_tick(double low, double high, int pixels,
                   const std::function<void(int, const std::string&)>& mark) {
  const double least_spacing = (high - low) / 10;
  const double decade = std::pow(10, std::floor(std::log10(least_spacing)));
  double spacing = decade;
  for (const double multiple : {2, 5, 10}) {
    if (spacing < least_spacing * 0.999) spacing = decade * multiple;
  }
  const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(spacing) - 0.001)));
  for (auto i = std::llround(std::ceil(low / spacing)); i * spacing <= high + spacing * 1e-9; ++i) {
    std::array<char, 32> label{};
    std::snprintf(label.data(), label.size(), "%.*f", decimals, i * spacing);
    mark(static_cast<int>(std::lround((i * spacing - low) / (high - low) * (pixels - 1))),
         label.data());
  }
}

int width_of(std::string_view text) { return static_cast<int>(text.size()) * canvas::letter_width; }

void draw_axes(canvas& picture, const chart_limits& limits, double loudest) {
  constexpr int half_letter = canvas::letter_height / 2;
  for_each_tick(0, limits.seconds, columns, [&](int x, const std::string& label) {
    picture.fill(left + x, bottom, 1, tick_length);
    picture.write(left + x - width_of(label) / 2, bottom + gap, label);
  });
  for_each_tick(0, limits.hertz, rows, [&](int y, const std::string& label) {
    picture.fill(left - tick_length, bottom - 1 - y, tick_length, 1);
    picture.write(left - gap - width_of(label), bottom - y - half_letter, label);
  });
  for_each_tick(loudest - limits.decibels, loudest, rows, [&](int y, const std::string& label) {
    picture.fill(scale_left + scale_width, bottom - 1 - y, tick_length, 1);
    picture.write(scale_left + scale_width + gap, bottom - y - half_letter, label);
  });
  picture.write(left + (columns - width_of("Time (s)")) / 2, bottom + 36, "Time (s)");
  picture.write(gap, gap, "Frequency (Hz)");
  picture.write(scale_left, gap, "dB");
}

}  // namespace

canvas draw_chart(const power_grid& grid, const chart_limits& limits) {
  const std::vector<double> decibels = pixel_decibels(grid, limits);
  const double peak = *std::max_element(decibels.begin(), decibels.end());
  const double loudest = std::isinf(peak) ? 0 : peak;  // Silence has no peak.

  canvas picture(scale_left + scale_width + 76, bottom + 62);
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      const double level = 1 + (decibels[x * rows + y] - loudest) / limits.decibels;
      picture.fill(left + x, bottom - 1 - y, 1, 1, colour_of(level));
    }
    picture.fill(scale_left, bottom - 1 - y, scale_width, 1, colour_of(y / (rows - 1.0)));
  }
  draw_axes(picture, limits, loudest);
  return picture;
}

}  // namespace tilefft::cli
