#include "wisdom.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>
#include <utility>

namespace tilefft::fftw {
namespace {

constexpr std::string_view placeholder_heading = "tilefft";

bool is_space(int letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

/// Words with one space between them, and the character that ended them.
struct phrase {
  std::string words;
  int end;
};

/// Reads up to a bracket, or to anything that FFTW does not write.
phrase read_phrase(const std::function<int()>& next) {
  constexpr std::size_t longest = 4096;  // FFTW's have about 100 characters.
  std::string words;
  for (bool after_space = false;;) {
    const int letter = next();
    if (is_space(letter)) {
      after_space = !words.empty();
      continue;
    }
    if (letter < '!' || letter > '~' || letter == '(' || letter == ')' || words.size() > longest) {
      return {words, letter};
    }
    if (std::exchange(after_space, false)) words += ' ';
    words += static_cast<char>(letter);
  }
}

}  // namespace

std::optional<wisdom_list> read_wisdom_list(const std::function<int()>& next,
                                            std::string_view precision) {
  const phrase before = read_phrase(next);
  if (!before.words.empty() || before.end != '(') return std::nullopt;
  phrase last = read_phrase(next);
  if (last.words == placeholder_heading && last.end == ')') return wisdom_list{};
  wisdom_list list{last.words, {}};
  if ((list.heading + ' ').find(' ' + std::string(precision) + ' ') == std::string::npos) {
    return std::nullopt;
  }
  while (last.end == '(') {
    const phrase entry = read_phrase(next);
    if (entry.words.empty() || entry.end != ')') return std::nullopt;
    list.entries.push_back(entry.words);
    last = read_phrase(next);
    if (!last.words.empty()) return std::nullopt;
  }
  if (last.end != ')') return std::nullopt;
  return list;
}

void wisdom::add(const wisdom_list& list, place where) {
  if (list.heading.empty()) return;
  auto own = std::ranges::find(lists_, list.heading, &wisdom_list::heading);
  if (own == lists_.end()) own = lists_.insert(own, {list.heading, {}});
  std::unordered_set<std::string> known(own->entries.begin(), own->entries.end());
  for (const std::string& entry : list.entries) {
    if (known.insert(entry).second) own->entries.push_back(entry);
  }
  if (where == place::first) std::rotate(lists_.begin(), own, own + 1);
}

void wisdom::forget() {
  for (wisdom_list& list : lists_) list.entries = {};
}

std::vector<wisdom_list> wisdom::lists() const {
  std::vector<wisdom_list> filled;
  std::ranges::copy_if(lists_, std::back_inserter(filled),
                       [](const wisdom_list& list) { return !list.entries.empty(); });
  return filled;
}

std::string wisdom::text() const {
  if (lists_.empty()) return '(' + std::string(placeholder_heading) + ")\n";
  std::vector<wisdom_list> written = lists();
  if (written.empty()) written.push_back(lists_.front());
  std::string text;
  for (const wisdom_list& list : written) {
    text += '(' + list.heading + '\n';
    for (const std::string& entry : list.entries) text += "  (" + entry + ")\n";
    text += ")\n";
  }
  return text;
}

}  // namespace tilefft::fftw
