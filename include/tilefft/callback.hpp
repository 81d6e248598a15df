#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include <tilefft/data.hpp>
#include <tilefft/element.hpp>

namespace tilefft {

namespace detail {

class callback_trace;

/// A callback's parameter after the value and the position: a scalar, or an array to read.
struct parameter_type {
  element_type type;
  bool is_array = false;

  friend bool operator==(parameter_type, parameter_type) = default;
};

/// The size of a callback's array, in a call whose reads must be checked as they happen.
struct array_bound {
  std::int64_t size = 0;  ///< In elements.
  /// On the CPU, an index outside the array that the callback asked for; else 0.
  std::atomic<std::int64_t> stray_index = 0;
};

/// A run of elements along one axis, for a callback to convert on the CPU.
struct host_line {
  const void* from;
  std::ptrdiff_t from_stride;  ///< In elements.
  void* to;
  std::ptrdiff_t to_stride;
  std::int64_t count;
  /// Of the first element: the transform's axes, the batch, then the outer batches.
  std::span<const std::int64_t> position;
  std::size_t rank;
  std::size_t axis;   ///< The entry of `position` that changes along the line.
  std::int64_t step;  ///< By how much, from one element to the next.
  /// For each parameter, the address of the scalar or of the array's first element. If reads must
  /// be checked, the address of an array_bound for each parameter follows.
  std::span<const void* const> arguments;
};

/// A user's lambda with its type erased.
class callback_body {
 public:
  callback_body(element_type from, element_type to, std::vector<parameter_type> parameters)
      : from(from), to(to), parameters(std::move(parameters)) {}
  virtual ~callback_body() = default;

  virtual void run(const host_line& line) const = 0;
  /// Records the lambda's work on one element into a GPU kernel.
  virtual void record(callback_trace& kernel) const = 0;

  const element_type from;
  const element_type to;
  const std::vector<parameter_type> parameters;
  /// How many of the transform's axes and outer batches the lambda's position must have.
  std::size_t axes_used = 0;
  std::size_t outer_batches_used = 0;
};

}  // namespace detail

/// Users' code that runs on each element as it is loaded or stored. See make_callback.
class callback {
 public:
  callback() = default;
  explicit callback(std::shared_ptr<const detail::callback_body> body) : body_(std::move(body)) {}

  explicit operator bool() const { return body_ != nullptr; }
  friend bool operator==(const callback&, const callback&) = default;

 private:
  friend struct detail::access;
  std::shared_ptr<const detail::callback_body> body_;
};

/// The value of one of a callback's parameters, for one call: a scalar, or an array to read.
class callback_argument {
 public:
  template <element T>
  callback_argument(T scalar) : array_(nullptr, element_type_of<T>()) {
    std::memcpy(scalar_.data(), &scalar, sizeof(T));
  }
  template <std::convertible_to<input_data> Array>
  callback_argument(const Array& array) : array_(array), is_array_(true) {}

 private:
  friend struct detail::access;
  input_data array_;
  alignas(16) std::array<std::byte, 16> scalar_{};
  bool is_array_ = false;
};

}  // namespace tilefft
