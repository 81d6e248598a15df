#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <tilefft/element.hpp>

namespace tilefft::bench {

/// Every kind is forward and out of place.
enum class kind {
  c2c,    ///< Packed complex.
  r2c,    ///< Real to half spectrum.
  col,    ///< Complex, with the batch index fastest.
  dct2,   ///< An unnormalised DCT-II along each axis.
  conv,   ///< Complex circular convolution with one filter as long as the signal.
  power,  ///< The squared magnitudes of r2c on Hann-windowed frames, `hop` samples apart.
};

inline constexpr std::array<std::string_view, 6> kind_names{"c2c",  "r2c",  "col",
                                                            "dct2", "conv", "power"};

/// Element k of transform b is at b * distance + k * stride, with k in row-major order.
struct array_layout {
  element_type element;
  std::size_t points;
  std::size_t stride;
  std::size_t distance;
  std::size_t batch;

  [[nodiscard]] std::size_t count() const {
    return (batch - 1) * distance + (points - 1) * stride + 1;
  }
  [[nodiscard]] std::size_t bytes() const { return count() * size_of(element); }
  [[nodiscard]] std::size_t parts() const { return element.is_complex ? 2 : 1; }
};

/// One case of a suite.
struct workload {
  std::string family;
  scalar_type precision = scalar_type::float32;
  bench::kind kind = kind::c2c;
  std::vector<std::size_t> lengths;
  std::size_t hop = 0;
  std::size_t batch = 0;  ///< 0 until a batch is chosen.
  /// The bytes of input that the batch was chosen to fill; 0 if the batch was given.
  std::size_t working_set = 0;

  [[nodiscard]] bool is_double() const { return precision == scalar_type::float64; }
  [[nodiscard]] std::size_t points() const;
  [[nodiscard]] array_layout input() const;
  [[nodiscard]] array_layout output() const;

  /// The same case with the largest batch whose input fits in `bytes`, and at least 1.
  [[nodiscard]] workload filling(std::size_t bytes) const;

  [[nodiscard]] std::string precision_name() const { return is_double() ? "f64" : "f32"; }
  [[nodiscard]] std::string kind_name() const {
    return std::string(kind_names[static_cast<std::size_t>(kind)]);
  }
  /// Such as "f32 c2c 512x512 *128".
  [[nodiscard]] std::string title() const;
};

}  // namespace tilefft::bench
