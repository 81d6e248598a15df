#pragma once

#include <charconv>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tilefft::cli {

/// Reads a shape such as "1080x1920".
inline std::vector<std::size_t> parse_shape(std::string_view text) {
  std::vector<std::size_t> lengths;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();; ++next) {
    std::size_t length = 0;
    next = std::from_chars(next, end, length).ptr;
    if (length == 0 || (next != end && *next != 'x')) {
      throw std::runtime_error("\"" + std::string(text) +
                               "\" is not a shape: give lengths above 0, as in 1024 or 1080x1920");
    }
    lengths.push_back(length);
    if (next == end) return lengths;
  }
}

inline std::string format_shape(const std::vector<std::size_t>& lengths) {
  std::string text;
  for (const std::size_t length : lengths) {
    if (!text.empty()) text += 'x';
    text += std::to_string(length);
  }
  return text;
}

}  // namespace tilefft::cli
