#pragma once

/// \file
/// For code that moves the arrays of calls itself, such as a layer over a network.

#include <cstddef>
#include <memory>
#include <span>

#include <tilefft/data.hpp>
#include <tilefft/export.hpp>
#include <tilefft/queue.hpp>

namespace tilefft {

/// Host memory that a queue's device copies to and from at full speed, because its pages cannot
/// move. For the CPU it is ordinary memory. Copies refer to the same bytes.
class TILEFFT_API pinned_memory {
 public:
  /// Aligned to at least 64 bytes, and uninitialised.
  pinned_memory(const queue& owner, std::size_t bytes);

  [[nodiscard]] std::span<std::byte> bytes() const {
    return {static_cast<std::byte*>(start_.get()), size_};
  }

 private:
  std::shared_ptr<void> start_;
  std::size_t size_;
};

/// What inspect finds out about an array.
struct array_info {
  /// The host pointer, CUDA pointer or cl_mem.
  void* native_handle = nullptr;
  element_type type;
  /// The largest std::size_t where the size is unknown, as for a bare host pointer.
  std::size_t bytes = 0;
};

/// Describes an array. Throws invalid_configuration, which calls the array `role`, if it is null or
/// split, or if the queue's device cannot reach it.
TILEFFT_API array_info inspect(const queue& on, const input_data& array,
                               const char* role = "array");

/// Copies an array's bytes, from `first_byte` on, to the host. It waits for the work on the queue,
/// and returns when it is done.
TILEFFT_API void read_bytes(const queue& on, const input_data& array, std::span<std::byte> to,
                            std::size_t first_byte = 0);
/// The same, from the host to the array.
TILEFFT_API void write_bytes(const queue& on, const output_data& array,
                             std::span<const std::byte> from, std::size_t first_byte = 0);

}  // namespace tilefft
