#include <tilefft/element.hpp>

#include <array>

namespace tilefft {

std::string to_string(element_type type) {
  static constexpr std::array names{"int8",  "uint8",  "int16", "uint16",   "int32",   "uint32",
                                    "int64", "uint64", "half",  "bfloat16", "float32", "float64"};
  const auto index = static_cast<std::size_t>(type.scalar);
  return std::string(type.is_complex ? "complex " : "") +
         (index < names.size() ? names[index] : "an unknown type");
}

}  // namespace tilefft
