#pragma once

// Where a user's array lies. Every check of overlap or alignment starts here, since a cl_mem tells
// neither: it may be a sub-buffer of another, or stand for the user's host memory.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "runtime/runtime.hpp"

namespace tilefft::runtime {

struct location {
  /// The OpenCL buffer from whose start `address` counts. Null where that is a true address.
  const void* buffer = nullptr;
  std::intptr_t address = 0;
  /// The device may work on a copy, which starts wherever its allocations do.
  bool may_be_copied = false;

  /// The bytes from here to `other`. Nothing if the two lie in different buffers.
  [[nodiscard]] std::optional<std::int64_t> distance_to(const location& other) const {
    return buffer == other.buffer ? std::optional(other.address - address) : std::nullopt;
  }

  /// Whether kernels find the byte that is `offset` further on at a multiple of `alignment`, which
  /// is a power of two.
  [[nodiscard]] bool is_aligned(std::size_t alignment, std::int64_t offset = 0) const {
    const std::int64_t bits = may_be_copied ? address | offset : address + offset;
    return (static_cast<std::size_t>(bits) & (alignment - 1)) == 0;
  }
};

/// `handle` is null, or an array that the device can reach.
location locate(const device& target, const void* handle);

}  // namespace tilefft::runtime
