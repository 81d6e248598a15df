#pragma once

// NumPy's .npy files, versions 1 to 3.

#include <cstddef>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include <tilefft/element.hpp>

namespace tilefft::cli {

/// The product of the lengths. Throws if those other than 0 multiply to more than 2^48.
std::size_t element_count(const std::vector<std::size_t>& shape);

/// An array of booleans, integers, real or complex numbers, as its file holds it.
class npy_array {
 public:
  /// Throws std::runtime_error, with one line that names the fault, on anything else.
  /// Memory grows only with the bytes that the stream really has.
  explicit npy_array(std::istream& file);

  [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
  [[nodiscard]] bool is_complex() const { return kind_ == 'c'; }
  /// float32 or complex64.
  [[nodiscard]] bool is_single() const {
    return (kind_ == 'f' || is_complex()) && scalar_bytes_ == 4;
  }

  /// The elements in row-major order, as float32 or float64. `type` is complex if the array is.
  [[nodiscard]] std::vector<std::byte> convert(element_type type) const;

 private:
  void read_header(std::string_view text);
  void read_type(std::string_view name);
  template <class Stored, class Real>
  void gather(Real* out, std::size_t out_parts) const;

  std::vector<std::size_t> shape_;
  char kind_ = 0;  ///< b, i, u, f or c.
  std::size_t scalar_bytes_ = 0;
  bool is_swapped_ = false;
  bool is_column_major_ = false;
  std::string data_;
};

/// All that goes before the data in a file of row-major float32 or float64, real or complex.
std::string npy_header(const std::vector<std::size_t>& shape, element_type type);

}  // namespace tilefft::cli
