#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include <tilefft/export.hpp>
#include <tilefft/queue.hpp>

namespace tilefft {

namespace runtime {
class memory;
}

namespace detail {

/// The part of buffer<T> that does not depend on T.
class TILEFFT_API untyped_buffer {
 public:
  untyped_buffer(const queue& owner, std::size_t count, std::size_t element_bytes);

  void write(const void* from, std::size_t count, std::size_t first);
  void read(void* to, std::size_t count, std::size_t first) const;
  [[nodiscard]] void* native_handle() const;
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] const runtime::memory* memory() const { return memory_.get(); }

 private:
  queue queue_;
  std::shared_ptr<runtime::memory> memory_;
  std::size_t count_;
  std::size_t element_bytes_;
};

}  // namespace detail

/// An array in a device's memory. Copies refer to the same array.
/// Reads and writes wait for the work on the buffer's queue, and return when they are done.
template <class T>
class buffer {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer holds trivially copyable elements");

 public:
  using value_type = T;

  /// Allocates `count` elements, and leaves them uninitialised.
  buffer(const queue& owner, std::size_t count) : untyped_(owner, count, sizeof(T)) {}
  /// Allocates and uploads.
  buffer(const queue& owner, std::span<const T> values) : buffer(owner, values.size()) {
    write(values);
  }

  /// The number of elements.
  [[nodiscard]] std::size_t size() const { return untyped_.size(); }

  /// Copies `values` to the elements from `first` on.
  void write(std::span<const T> values, std::size_t first = 0) {
    untyped_.write(values.data(), values.size(), first);
  }
  /// Fills `values` with the elements from `first` on.
  void read(std::span<T> values, std::size_t first = 0) const {
    untyped_.read(values.data(), values.size(), first);
  }
  /// A copy of all the elements.
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size());
    read(values);
    return values;
  }

  /// The host pointer, CUDA device pointer or cl_mem.
  [[nodiscard]] void* native_handle() const { return untyped_.native_handle(); }

 private:
  friend class input_data;
  template <class>
  friend class slice;
  detail::untyped_buffer untyped_;
};

template <class T>
buffer(const queue&, const std::vector<T>&) -> buffer<T>;

}  // namespace tilefft
