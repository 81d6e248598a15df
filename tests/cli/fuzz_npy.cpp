// A libFuzzer target: any bytes give an array that converts, or an error of one line.

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "cli/npy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  std::istringstream file(std::string(bytes, bytes + size));
  try {
    const tilefft::cli::npy_array array(file);
    const std::size_t count = tilefft::cli::element_count(array.shape());
    const auto converted = array.convert({tilefft::scalar_type::float64, true});
    if (count > size || converted.size() != 16 * count) std::abort();
  } catch (const std::runtime_error& error) {
    if (std::strchr(error.what(), '\n') != nullptr) std::abort();
  }
  return 0;
}
