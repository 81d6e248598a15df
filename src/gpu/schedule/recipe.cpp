#include "gpu/schedule/recipe.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <numeric>

#include "plan/layout.hpp"

namespace tilefft::gpu {
namespace {

constexpr std::array<std::string_view, 3> method_names{"direct", "rader", "bluestein"};

/// Names each field once, for both the writer and the reader. Saved tunings hold these words, so
/// they keep their meaning, and a new field needs a default that leaves old recipes as they were.
template <class Words, class Recipe>
void describe(Words& words, Recipe& how) {
  words.list("cut", how.cuts, [&](auto& cut) {
    words.field("passes", cut.passes, 1);
    words.field("padded", cut.padded, 0);
    words.numbers("factors", cut.factors);
  });
  words.list("launch", how.launches, [&](auto& launch) {
    words.field("threads", launch.threads, 1);
    words.field("resident", launch.resident, 1);
    words.field("piece_kib", launch.piece_kib, 0);
    words.field("lag_kib", launch.lag_kib, 0);
    words.flag("prefetch", launch.prefetch);
    words.flag("stream_in", launch.stream_in);
    words.flag("stream_out", launch.stream_out);
    words.list("tile", launch.tiles, [&](auto& tile) {
      words.numbers("widths", tile.widths);
      words.flag("copy_in", tile.copy_in);
      words.flag("copy_out", tile.copy_out);
      words.flag("chained", tile.chained);
      words.flag("held", tile.held);
      words.list("axis", tile.axes, [&](auto& axis) {
        words.choice(axis.how);
        words.numbers("radices", axis.radices);
      });
    });
  });
}

struct writer {
  std::string text;

  void word(std::string_view name) { text.append(text.empty() ? "" : " ").append(name); }
  void flag(std::string_view name, bool set) {
    if (set) word(name);
  }
  void choice(method how) { word(method_names[static_cast<std::size_t>(how)]); }
  void numbers(std::string_view name, const auto& values) {
    flag(name, !values.empty());
    for (const auto& number : values) {
      text += (&number == values.data() ? "=" : "x") + std::to_string(number);
    }
  }
  void field(std::string_view name, std::int64_t number, std::int64_t usual) {
    if (number != usual) numbers(name, std::array{number});
  }
  void list(std::string_view name, const auto& items, const auto& each) {
    for (const auto& item : items) {
      word(name);
      each(item);
    }
  }
};

/// Leaves a word that it does not expect in `rest`.
struct reader {
  std::string_view rest;

  bool take(std::string_view name, char end) {
    const bool at_end = rest.size() == name.size() && end == ' ';
    if (!rest.starts_with(name) || (!at_end && !rest.substr(name.size()).starts_with(end))) {
      return false;
    }
    rest.remove_prefix(name.size() + (at_end ? 0 : 1));
    return true;
  }
  void flag(std::string_view name, bool& set) { set = take(name, ' '); }
  void choice(method& how) {
    const auto* found = std::ranges::find_if(method_names, [&](auto n) { return take(n, ' '); });
    if (found != method_names.end()) how = static_cast<method>(found - method_names.begin());
  }
  template <class Number>
  void numbers(std::string_view name, std::vector<Number>& values) {
    const std::string_view start = rest;
    for (bool more = take(name, '='); more; more = take("", 'x')) {
      Number number = 0;
      const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
      if (error != std::errc{} || number < 0 || number > planner::max_elements) {
        rest = start;
        return;
      }
      values.push_back(number);
      rest.remove_prefix(end - rest.data());
    }
    if (!values.empty() && !take("", ' ')) rest = start;
  }
  template <class Number>
  void field(std::string_view name, Number& number, std::int64_t /*usual*/) {
    const std::string_view start = rest;
    std::vector<Number> values;
    numbers(name, values);
    if (values.size() == 1) number = values.front();
    if (values.size() > 1) rest = start;
  }
  void list(std::string_view name, auto& items, const auto& each) {
    while (take(name, ' ')) each(items.emplace_back());
  }
};

}  // namespace

std::int64_t axis_plan::points() const {
  return std::accumulate(radices.begin(), radices.end(), std::int64_t{1}, std::multiplies<>());
}

std::string to_text(const recipe& how) {
  writer words;
  describe(words, how);
  return words.text;
}

std::optional<recipe> from_text(std::string_view text) {
  reader words{text};
  recipe how;
  describe(words, how);
  if (!words.rest.empty() || how.launches.empty()) return std::nullopt;
  return how;
}

}  // namespace tilefft::gpu
