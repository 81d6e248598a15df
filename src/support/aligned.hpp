#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

namespace tilefft {

inline constexpr std::size_t cache_line = 64;

inline bool is_on_cache_line(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % cache_line == 0;
}

/// An array of numbers, left unset, that starts on a cache line.
template <class T>
class aligned_array {
 public:
  aligned_array() = default;
  explicit aligned_array(std::size_t size)
      : data_(static_cast<T*>(::operator new (size * sizeof(T), std::align_val_t{cache_line}))),
        size_(size) {}

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return data_.get()[index]; }

 private:
  struct release {
    void operator()(T* data) const { ::operator delete (data, std::align_val_t{cache_line}); }
  };
  std::unique_ptr<T, release> data_;
  std::size_t size_ = 0;
};

/// The memory that some arrays hold.
template <class... Arrays>
std::size_t bytes_of(const Arrays&... arrays) {
  return ((arrays.size() * sizeof(*arrays.data())) + ...);
}

}  // namespace tilefft
