#pragma once

#include <functional>
#include <optional>
#include <type_traits>

#include <sycl/sycl.hpp>

#include <tilefft/data.hpp>

namespace tilefft {

namespace detail {

/// A USM pointer, or a buffer.
struct sycl_array {
  element_type type;
  void* pointer = nullptr;
  std::size_t bytes = array_view::unknown_size;
  /// For a buffer: what tells it from others, and how it becomes the argument of a kernel.
  std::size_t buffer_identity = 0;
  std::function<void(sycl::handler&, int index, bool is_written)> bind{};

  [[nodiscard]] bool is_same(const sycl_array& other) const {
    return pointer == other.pointer && buffer_identity == other.buffer_identity;
  }
};

/// The second array holds the imaginary parts of split data.
struct sycl_arrays {
  sycl_array first;
  std::optional<sycl_array> second{};
};

/// A buffer has no address, so the library is given one that no memory has: its place among the
/// arrays of the call, from 1, in the top byte.
inline constexpr int buffer_place_shift = 56;
inline constexpr std::size_t arrays_in_a_call = 5;

/// The place from 0, or arrays_in_a_call or more for a true address.
inline std::size_t buffer_place(std::uint64_t address) {
  return (address >> buffer_place_shift) - 1;
}

}  // namespace detail

/// What a call reads: a USM pointer, a sycl::buffer of one dimension, or the result of sycl_split.
class sycl_input : public detail::sycl_arrays {
 public:
  template <element T>
  sycl_input(const T* values) : sycl_arrays{{element_type_of<T>(), const_cast<T*>(values)}} {}

  template <element T, class Allocator>
  sycl_input(const sycl::buffer<T, 1, Allocator>& values)
      : sycl_arrays{{element_type_of<T>(), nullptr, values.byte_size(),
                     std::hash<sycl::buffer<T, 1, Allocator>>()(values),
                     [memory = values](sycl::handler& group, int index, bool is_written) mutable {
                       if (is_written) {
                         group.set_arg(index, sycl::accessor(memory, group, sycl::read_write));
                       } else {
                         group.set_arg(index, sycl::accessor(memory, group, sycl::read_only));
                       }
                     }}} {}
};

/// What a call writes. It is made from the same things, when they are not const.
class sycl_output : public sycl_input {
 public:
  template <element T>
  sycl_output(T* values) : sycl_input(values) {}
  template <element T, class Allocator>
  sycl_output(sycl::buffer<T, 1, Allocator>& values) : sycl_input(values) {}
};

/// The two arrays of complex_storage::split. The result is writable if both of them are.
template <class Real, class Imaginary>
auto sycl_split(Real&& real, Imaginary&& imaginary) {
  constexpr bool is_writable =
      std::is_convertible_v<Real&, sycl_output> && std::is_convertible_v<Imaginary&, sycl_output>;
  std::conditional_t<is_writable, sycl_output, sycl_input> both = real;
  both.second = sycl_input(imaginary).first;
  return both;
}

}  // namespace tilefft
