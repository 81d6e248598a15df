#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tilefft::cli {

using colour = std::array<std::uint8_t, 3>;

/// A white RGB picture to draw on, from its top left corner. Drawing outside it does nothing.
class canvas {
 public:
  static constexpr int letter_width = 12, letter_height = 14;

  canvas(int width, int height);

  void fill(int x, int y, int width, int height, colour paint = {0, 0, 0});
  /// Black text with its top left corner at (x, y). The font has only what a chart's axes need.
  void write(int x, int y, std::string_view text);

  /// The bytes of a PNG file.
  [[nodiscard]] std::string to_png() const;

 private:
  int width_, height_;
  std::vector<colour> pixels_;
};

}  // namespace tilefft::cli
