#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <tilefft/descriptor.hpp>
#include <tilefft/fft.hpp>

namespace tilefft::cli {

/// A transform along some axes of an array, in the terms of NumPy and SciPy.
struct array_transform {
  tilefft::domain domain = domain::complex;
  trigonometric_kind kind = trigonometric_kind::dct2;
  direction way = direction::forward;
  normalization norm = normalization::backward;
  /// A negative axis counts from the end. A real transform halves the last one listed.
  std::vector<std::int64_t> axes{-1};
  /// Of the last axis listed. The input is cropped or padded with zeros to suit.
  std::optional<std::size_t> length{};
};

struct described_transform {
  any_descriptor descriptor;
  std::vector<std::size_t> output_shape;
};

/// The descriptor that does `request` from one packed, row-major array to another.
described_transform describe(const array_transform& request, scalar_type precision,
                             const std::vector<std::size_t>& input_shape);

/// Counts each axis from the start, and refuses one that is out of range or repeated.
std::vector<std::int64_t> checked_axes(const std::vector<std::int64_t>& axes, std::size_t rank);

}  // namespace tilefft::cli
