// The text of a recipe, which is a stored format: tuning files hold it.

#include "gpu/schedule/recipe.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <numeric>
#include <span>

#include "plan/layout.hpp"

namespace tilefft::gpu {
namespace {

constexpr std::array<std::string_view, 3> method_names{"direct", "rader", "bluestein"};
/// By tile_level. The usual level has no word.
constexpr std::array<std::string_view, 4> level_names{"", "held", "held_in_quarters", "cluster"};

/// Names each field once, for both the writer and the reader. Saved tunings hold these words, so
/// they keep their meaning, and a new field needs a default that leaves old recipes as they were.
template <class Words, class Recipe>
void describe(Words& words, Recipe& recipe) {
  words.list("cut", recipe.cuts, [&](auto& cut) {
    words.field("passes", cut.passes, 1);
    words.field("padded", cut.padded, 0);
    words.numbers("factors", cut.factors);
  });
  words.list("launch", recipe.launches, [&](auto& launch) {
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
      words.flag("paired", tile.paired);
      words.choice(level_names, tile.level);
      words.field("groups", tile.groups, 1);
      words.field("spread", tile.spread, 0);
      words.list("axis", tile.axes, [&](auto& axis) {
        words.choice(method_names, axis.method);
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
  void choice(std::span<const std::string_view> names, auto value) {
    const std::string_view name = names[static_cast<std::size_t>(value)];
    flag(name, !name.empty());
  }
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

/// Takes the words in the order of describe(). It stops at one that it does not expect, and leaves
/// that in `rest`.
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
  template <class Enum>
  void choice(const auto& names, Enum& value) {
    const auto* found =
        std::ranges::find_if(names, [&](auto name) { return !name.empty() && take(name, ' '); });
    if (found != names.end()) value = static_cast<Enum>(found - names.begin());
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

std::int64_t axis_recipe::points() const {
  return std::accumulate(radices.begin(), radices.end(), std::int64_t{1}, std::multiplies<>());
}

std::string to_text(const recipe& recipe) {
  writer words;
  describe(words, recipe);
  return words.text;
}

std::optional<recipe> from_text(std::string_view text) {
  reader words{text};
  recipe recipe;
  describe(words, recipe);
  if (!words.rest.empty() || recipe.launches.empty()) return std::nullopt;
  return recipe;
}

}  // namespace tilefft::gpu
