// Instantiates the butterfly of every radix, so that a radix can be chosen at run time.

#include "gpu/codegen/butterflies.hpp"

#include <array>
#include <utility>

#include "gpu/schedule/recipe.hpp"
#include "math/butterfly.hpp"

namespace tilefft::gpu {
namespace {

/// A constant takes the precision of the value that it meets, so double serves for both.
template <int Radix>
void butterfly_of(complex_value* legs) {
  math::butterfly<Radix, double>(legs);
}

template <int... Index>
constexpr auto all_butterflies(std::integer_sequence<int, Index...> /*radices*/) {
  return std::array{butterfly_of<Index + 1>...};
}

}  // namespace

void butterfly(std::span<complex_value> legs) {
  static constexpr auto by_radix =
      all_butterflies(std::make_integer_sequence<int, largest_radix>());
  by_radix.at(legs.size() - 1)(legs.data());
}

}  // namespace tilefft::gpu
