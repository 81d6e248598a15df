#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <tilefft/array_transform.hpp>
#include <tilefft/data.hpp>

namespace tilefft::python {

/// A strided array of any framework. It owns nothing.
struct array {
  struct axis {
    std::size_t count;
    std::int64_t stride;  ///< In elements.

    friend bool operator==(axis, axis) = default;
  };

  std::byte* origin = nullptr;  ///< Element (0, 0, ...).
  element_type type;
  std::vector<axis> axes;

  /// How many elements lie before the origin, as they do when a stride is negative.
  [[nodiscard]] std::int64_t offset() const;
  [[nodiscard]] array_layout layout() const;
  /// From the lowest element to the highest.
  [[nodiscard]] output_data data() const;
  [[nodiscard]] bool may_overlap(const array& other) const;
  [[nodiscard]] bool is_packed() const;

  /// One position along the first axis, without that axis.
  [[nodiscard]] array operator[](std::size_t index) const;
  /// A complex array as reals, with one more axis for the two parts.
  [[nodiscard]] array parts() const;

  friend bool operator==(const array&, const array&) = default;
};

}  // namespace tilefft::python
