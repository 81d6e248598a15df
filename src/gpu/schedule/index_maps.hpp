#pragma once

// Which point, and which bin, lies in each slot of a line that a tile convolves. A slot's number is
// made of the line's digits, with that of the first stage highest.
//
// Rader's algorithm permutes its points by a table anyway. So for as long as each radix is coprime
// to the later ones, its stage takes the maps of Good and Thomas, and has no twiddles.

#include <cstdint>
#include <numeric>

#include "gpu/schedule/recipe.hpp"

namespace tilefft::gpu {

/// Whether a stage has twiddles. `rest` is the product of the radices after its own.
inline bool has_twiddles(const axis_recipe& along, std::int64_t rest) {
  if (rest == 1 || along.method != fft_method::rader) return rest > 1;
  std::int64_t later = along.points();
  for (const int radix : along.radices) {
    later /= radix;
    if (later >= rest && std::gcd(radix, later) > 1) return true;
  }
  return false;
}

/// The slot of input j.
inline std::int64_t slot_of_input(const axis_recipe& along, std::int64_t j) {
  std::int64_t slot = 0, rest = along.points();
  for (const int radix : along.radices) {
    rest /= radix;
    slot += rest * (has_twiddles(along, rest) ? j / rest : j % radix);
    j %= rest;
  }
  return slot;
}

/// The bin that a slot holds after the forward stages.
inline std::int64_t bin_in_slot(const axis_recipe& along, std::int64_t slot) {
  std::int64_t bin = 0, rest = 1;
  for (auto radix = along.radices.rbegin(); radix != along.radices.rend(); rest *= *radix++) {
    const std::int64_t weight = has_twiddles(along, rest) ? 1 : rest;
    bin = (slot / rest % *radix * weight + bin * *radix) % (rest * *radix);
  }
  return bin;
}

}  // namespace tilefft::gpu
