#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace tilefft::test {

/// How much a sweep covers. Each depth includes the ones before it.
enum class depth {
  smoke,  ///< A few small plans, for Oclgrind.
  light,  ///< Some dozens of plans, for PoCL, which takes most of a second to build a kernel.
  gpu,    ///< Some hundreds of plans, for a real GPU and for sanitizers.
  full,   ///< Thousands of plans, for the CPU.
  long_,  ///< `make test-long`.
};

/// An environment variable, or `otherwise` if it is unset or empty.
inline std::string environment(const char* name, const char* otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

/// TILEFFT_TEST_DEPTH, which is `full` by default.
inline depth test_depth() {
  const std::string name = environment("TILEFFT_TEST_DEPTH", "full");
  if (name == "smoke") return depth::smoke;
  if (name == "light") return depth::light;
  if (name == "gpu") return depth::gpu;
  if (name == "full") return depth::full;
  if (name == "long") return depth::long_;
  throw std::invalid_argument("TILEFFT_TEST_DEPTH is " + name +
                              "; it must be smoke, light, gpu, full or long");
}

}  // namespace tilefft::test
