#pragma once

#include <string>

namespace tilefft::cli {

// On a command line, "-" stands for the standard input or output.

inline std::string input_path(const std::string& name) { return name == "-" ? "/dev/stdin" : name; }

inline std::string output_path(const std::string& name) {
  return name == "-" ? "/dev/stdout" : name;
}

}  // namespace tilefft::cli
