#include "cli/canvas.hpp"

#include <png.h>

#include <algorithm>
#include <stdexcept>

namespace tilefft::cli {
namespace {

/// Each line is a character, then its rows of five dots from the top.
constexpr std::array<std::string_view, 30> font{
    "0 .###. #...# #...# #...# #...# #...# .###.",
    "1 ..#.. .##.. ..#.. ..#.. ..#.. ..#.. .###.",
    "2 .###. #...# ....# ...#. ..#.. .#... #####",
    "3 .###. #...# ....# ..##. ....# #...# .###.",
    "4 ...#. ..##. .#.#. #..#. ##### ...#. ...#.",
    "5 ##### #.... ####. ....# ....# #...# .###.",
    "6 .###. #.... #.... ####. #...# #...# .###.",
    "7 ##### ....# ...#. ..#.. ..#.. ..#.. ..#..",
    "8 .###. #...# #...# .###. #...# #...# .###.",
    "9 .###. #...# #...# .#### ....# ....# .###.",
    ". ..... ..... ..... ..... ..... ..... ..#..",
    "- ..... ..... ..... .###. ..... ..... .....",
    "( ...#. ..#.. .#... .#... .#... ..#.. ...#.",
    ") .#... ..#.. ...#. ...#. ...#. ..#.. .#...",
    "B ####. #...# #...# ####. #...# #...# ####.",
    "F ##### #.... #.... ####. #.... #.... #....",
    "H #...# #...# #...# ##### #...# #...# #...#",
    "T ##### ..#.. ..#.. ..#.. ..#.. ..#.. ..#..",
    "c ..... ..... .#### #.... #.... #.... .####",
    "d ....# ....# .#### #...# #...# #...# .####",
    "e ..... ..... .###. #...# ##### #.... .###.",
    "i ..#.. ..... .##.. ..#.. ..#.. ..#.. .###.",
    "m ..... ..... ####. #.#.# #.#.# #.#.# #.#.#",
    "n ..... ..... ####. #...# #...# #...# #...#",
    "q ..... ..... .#### #...# #...# #...# .#### ....# ....#",
    "r ..... ..... #.### ##... #.... #.... #....",
    "s ..... ..... .#### #.... .###. ....# ####.",
    "u ..... ..... #...# #...# #...# #...# .####",
    "y ..... ..... #...# #...# #...# #...# .#### ....# .###.",
    "z ..... ..... ##### ...#. ..#.. .#... #####",
};
constexpr int row_pitch = 6, dot_size = canvas::letter_width / row_pitch;

}  // namespace

canvas::canvas(int width, int height)
    : width_(width), height_(height), pixels_(width * height, {255, 255, 255}) {}

void canvas::fill(int x, int y, int width, int height, colour paint) {
  for (int row = std::max(y, 0); row < std::min(y + height, height_); ++row) {
    for (int column = std::max(x, 0); column < std::min(x + width, width_); ++column) {
      pixels_[row * width_ + column] = paint;
    }
  }
}

void canvas::write(int x, int y, std::string_view text) {
  for (const char letter : text) {
    const auto* const glyph =
        std::find_if(font.begin(), font.end(), [&](auto line) { return line[0] == letter; });
    const std::string_view dots = glyph == font.end() ? "" : glyph->substr(2);
    for (int i = 0; i < std::ssize(dots); ++i) {
      if (dots[i] != '#') continue;
      fill(x + i % row_pitch * dot_size, y + i / row_pitch * dot_size, dot_size, dot_size);
    }
    x += letter_width;
  }
}

std::string canvas::to_png() const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, 0);
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw std::runtime_error(std::string("cannot encode the picture: ") + image.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace tilefft::cli
