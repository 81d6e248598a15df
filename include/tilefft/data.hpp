#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include <tilefft/buffer.hpp>
#include <tilefft/element.hpp>

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier)

namespace tilefft {

namespace detail {

/// One array of a call. It owns nothing.
struct array_view {
  static constexpr std::size_t unknown_size = std::numeric_limits<std::size_t>::max();

  void* handle = nullptr;  ///< A pointer or a cl_mem.
  std::size_t bytes = unknown_size;
  const runtime::memory* owner = nullptr;  ///< Set for a tilefft::buffer.
  element_type type;
  bool is_opencl_memory = false;
};

}  // namespace detail

/// What a call reads: a buffer, a vector, a span, a host or CUDA pointer, or the result of split()
/// or opencl_memory(). It refers to the memory, which must live until the call's event completes.
class input_data {
 public:
  template <element T>
  input_data(const buffer<T>& values) : first_(view_of(values, element_type_of<T>())) {}
  template <element T>
  input_data(const T* values) : input_data(values, element_type_of<T>()) {}
  template <class T, std::size_t Extent>
  input_data(std::span<T, Extent> values)
      : input_data(values.data(), element_type_of<std::remove_const_t<T>>(), values.size_bytes()) {}
  template <element T, class Allocator>
  input_data(const std::vector<T, Allocator>& values) : input_data(std::span(values)) {}

  /// Memory whose type is known only at run time.
  input_data(const void* values, element_type type,
             std::size_t bytes = detail::array_view::unknown_size)
      : first_{const_cast<void*>(values), bytes, nullptr, type} {}

 private:
  friend struct detail::access;
  friend class output_data;
  friend input_data split(const input_data& real, const input_data& imaginary);
  explicit input_data(const detail::array_view& array) : first_(array) {}

  template <class T>
  static detail::array_view view_of(const buffer<T>& values, element_type type) {
    return {values.native_handle(), values.size() * sizeof(T), values.untyped_.memory(), type};
  }

  detail::array_view first_;
  detail::array_view second_;
  bool is_split_ = false;
};

/// What a call writes. It is made from the same things as input_data, when they are not const.
class output_data : public input_data {
 public:
  template <element T>
  output_data(buffer<T>& values) : input_data(values) {}
  template <element T>
  output_data(T* values) : input_data(values) {}
  template <element T, std::size_t Extent>
  output_data(std::span<T, Extent> values) : input_data(values) {}
  template <element T, class Allocator>
  output_data(std::vector<T, Allocator>& values) : input_data(values) {}

  /// Raw bytes, as for a workspace, count as uint8.
  output_data(buffer<std::byte>& bytes) : input_data(view_of(bytes, {scalar_type::uint8})) {}
  output_data(std::span<std::byte> bytes)
      : input_data(bytes.data(), {scalar_type::uint8}, bytes.size()) {}

  output_data(void* values, element_type type, std::size_t bytes = detail::array_view::unknown_size)
      : input_data(values, type, bytes) {}
  /// The user's cl_mem, holding elements of `type`.
  output_data(_cl_mem* memory, element_type type) : input_data(memory, type) {
    first_.is_opencl_memory = true;
  }

 private:
  template <class Real, class Imaginary>
  friend auto split(Real&& real, Imaginary&& imaginary);
  friend struct detail::access;
  explicit output_data(const input_data& writable) : input_data(writable) {}
};

/// The user's cl_mem, holding elements of type T.
template <element T>
output_data opencl_memory(_cl_mem* memory) {
  return {memory, element_type_of<T>()};
}

/// The two arrays of complex_storage::split, to read.
inline input_data split(const input_data& real, const input_data& imaginary) {
  input_data both = real;
  both.second_ = imaginary.first_;
  both.is_split_ = true;
  return both;
}

/// The two arrays of complex_storage::split. The result is writable if both of them are.
template <class Real, class Imaginary>
auto split(Real&& real, Imaginary&& imaginary) {
  const input_data first(real);
  const input_data second(imaginary);
  if constexpr (std::is_convertible_v<Real, output_data> &&
                std::is_convertible_v<Imaginary, output_data>) {
    return output_data(split(first, second));
  } else {
    return split(first, second);
  }
}

}  // namespace tilefft
