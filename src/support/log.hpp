#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "support/message.hpp"
#include "support/os/fork.hpp"

namespace tilefft {

/// The value of an environment variable; empty if it is not set.
inline std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Whether TILEFFT_LOG asks for a trace. Ask first where a line's parts are costly to make.
inline bool is_logging() {
  return os::made_once([] {
    const std::string_view value = environment("TILEFFT_LOG");
    return !value.empty() && value != "0" && value != "off";
  });
}

/// Writes "tilefft: topic: ..." to standard error, in one piece so that threads do not mix lines.
template <class... Parts>
void log_line(std::string_view topic, const Parts&... parts) {
  if (!is_logging()) return;
  static_cast<void>(std::fputs(message("tilefft: ", topic, ": ", parts..., '\n').c_str(), stderr));
}

}  // namespace tilefft
