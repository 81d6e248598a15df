#pragma once

// Keys for tables, made of the bytes of all that decides a value.

#include <string>
#include <string_view>
#include <type_traits>

namespace tilefft {

/// Adds the bytes of the parts, which are text or else have no padding.
template <class... Parts>
void append_key(std::string& key, const Parts&... parts) {
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_convertible_v<Part, std::string_view>) {
      append_key(key, std::string_view(part).size());
      key += part;
    } else {
      static_assert(std::has_unique_object_representations_v<Part>);
      key.append(reinterpret_cast<const char*>(&part), sizeof part);
    }
  };
  (append(parts), ...);
}

template <class... Parts>
std::string key_of(const Parts&... parts) {
  std::string key;
  append_key(key, parts...);
  return key;
}

}  // namespace tilefft
