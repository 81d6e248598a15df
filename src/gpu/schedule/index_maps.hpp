#pragma once

// Which point, and which bin, lies in each slot of a line that a tile convolves. A slot's number is
// made of the line's digits, with that of the first stage highest.
//
// Rader's algorithm permutes its points by a table anyway. So for as long as each radix is coprime
// to the later ones, its stage takes the maps of Good and Thomas, and has no twiddles.

#include <cstdint>
#include <limits>
#include <numeric>

#include "gpu/schedule/recipe.hpp"

namespace tilefft::gpu {

class index_maps {
 public:
  explicit index_maps(const axis_recipe& along) : along_(along) {
    if (along.method != fft_method::rader) return;
    twiddled_ = along.points();
    for (const int radix : along.radices) {
      twiddled_ /= radix;
      if (std::gcd(radix, twiddled_) > 1) break;
    }
  }

  /// Whether a stage has twiddles. `rest` is the product of the radices after its own.
  [[nodiscard]] bool has_twiddles(std::int64_t rest) const { return rest > 1 && rest <= twiddled_; }

  /// The slot of input j.
  [[nodiscard]] std::int64_t slot_of_input(std::int64_t j) const {
    std::int64_t slot = 0, rest = along_.points();
    for (const int radix : along_.radices) {
      rest /= radix;
      slot += rest * (has_twiddles(rest) ? j / rest : j % radix);
      j %= rest;
    }
    return slot;
  }

  /// The bin that a slot holds after the forward stages.
  [[nodiscard]] std::int64_t bin_in_slot(std::int64_t slot) const {
    std::int64_t bin = 0, rest = 1;
    for (auto radix = along_.radices.rbegin(); radix != along_.radices.rend(); rest *= *radix++) {
      const std::int64_t weight = has_twiddles(rest) ? 1 : rest;
      bin = (slot / rest % *radix * weight + bin * *radix) % (rest * *radix);
    }
    return bin;
  }

 private:
  const axis_recipe& along_;
  /// No stage with a larger `rest` has twiddles. Only Rader sets a bound, so in a tile with several
  /// axes, which are all direct, the first axis can answer for the others.
  std::int64_t twiddled_ = std::numeric_limits<std::int64_t>::max();
};

}  // namespace tilefft::gpu
