#pragma once

#include <locale>
#include <sstream>
#include <string>
#include <vector>

namespace tilefft {

namespace detail {

template <class T>
void append(std::ostream& text, const T& part) {
  text << part;
}

template <class T>
void append(std::ostream& text, const std::vector<T>& list) {
  text << '{';
  for (std::size_t i = 0; i < list.size(); ++i) text << (i > 0 ? ", " : "") << list[i];
  text << '}';
}

}  // namespace detail

/// Joins its arguments as text, the same under every locale. Vectors appear as {1, 2}.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (detail::append(text, parts), ...);
  return text.str();
}

}  // namespace tilefft
