#pragma once

// What a launch can pass to its kernel, and the form that each thing takes there.

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include <tilefft/data.hpp>
#include <tilefft/kernel/pointer.hpp>

namespace tilefft {

/// An argument that gives each group an array of its own, aligned to 16 bytes, whose contents start
/// undefined. The kernel gets a pointer. Its size is `Count`, or else is given at run time.
template <element T, std::size_t Count = std::dynamic_extent>
class local_memory {
  static_assert(Count > 0, "local memory holds at least one element");

 public:
  local_memory() requires(Count != std::dynamic_extent) = default;
  explicit local_memory(std::size_t count) requires(Count == std::dynamic_extent) : count_(count) {}

  [[nodiscard]] std::size_t size() const { return count_; }

 private:
  std::size_t count_ = Count;
};

/// An argument whose element type C++ does not know, such as that of opencl_memory(). The kernel
/// gets a T*. The launch throws invalid_configuration if the array holds another type.
template <class T>
struct typed_data {
  explicit typed_data(std::conditional_t<std::is_const_v<T>, input_data, output_data> array)
      : array(array) {}

  input_data array;
};

namespace detail {

/// An argument, as the library sees it.
struct launch_argument {
  enum class kind : std::uint8_t { scalar, global, local };

  kind is;
  element_type type;
  input_data data{static_cast<const void*>(nullptr), type};  ///< Points to a scalar.
  std::size_t local_count = 0;
};

/// How an argument of this type, which may be const, is described, run on the CPU and traced.
template <class Given>
struct argument_form {
  static_assert(sizeof(Given) == 0,
                "a kernel's argument is a buffer, a pointer, a span, a vector, a number, a "
                "local_memory or a typed_data, each of an element type");
};

template <class Given>
requires element<std::remove_const_t<Given>>
struct argument_form<Given> {
  using T = std::remove_const_t<Given>;

  static launch_argument describe(const T& value) {
    return {launch_argument::kind::scalar, element_type_of<T>(), &value};
  }
  static T on_cpu(void* address) { return *static_cast<const T*>(address); }
  static traced<T> in_kernel(int number) { return {{}, launched_kernel().scalar_argument(number)}; }
};

/// What an array that C++ knows the type of holds: const, unless the call may write it.
template <class Given>
struct array_element {};
template <class Given>
requires std::is_convertible_v<Given&, input_data> && element<typename Given::value_type>
struct array_element<Given> {
  using type = std::conditional_t<std::is_convertible_v<Given&, output_data>,
                                  typename Given::value_type, const typename Given::value_type>;
};
template <class Given>
requires std::is_pointer_v<std::decay_t<Given>> &&
    element<std::remove_const_t<std::remove_pointer_t<std::decay_t<Given>>>>
struct array_element<Given> : std::remove_pointer<std::decay_t<Given>> {
};

template <class T>
struct array_form {
  static constexpr element_type type = element_type_of<std::remove_const_t<T>>();

  static launch_argument describe(const input_data& array) {
    return {launch_argument::kind::global, type, array};
  }
  static launch_argument describe(const typed_data<T>& typed) { return describe(typed.array); }
  template <class U, std::size_t Count>
  static launch_argument describe(const local_memory<U, Count>& memory) {
    return {.is = launch_argument::kind::local, .type = type, .local_count = memory.size()};
  }
  static T* on_cpu(void* address) { return static_cast<T*>(address); }
  static traced_pointer<T> in_kernel(int number) { return {number, 0}; }
};

template <class T>
struct array_element<typed_data<T>> : std::type_identity<T> {};
template <class T>
struct array_element<const typed_data<T>> : std::type_identity<T> {};
template <class T, std::size_t Count>
struct array_element<local_memory<T, Count>> : std::type_identity<T> {};
template <class T, std::size_t Count>
struct array_element<const local_memory<T, Count>> : std::type_identity<T> {};

template <class Given>
requires requires { typename array_element<Given>::type; }
struct argument_form<Given> : array_form<typename array_element<Given>::type> {};

}  // namespace detail
}  // namespace tilefft
