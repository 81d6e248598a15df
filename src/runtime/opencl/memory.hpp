#pragma once

#include <cstdint>

struct _cl_mem;

namespace tilefft::runtime::opencl {

/// What a cl_mem stands for.
struct region {
  /// The cl_mem itself, or the buffer that it is a sub-buffer of.
  _cl_mem* buffer = nullptr;
  std::int64_t first_byte = 0;
  /// Where the user's memory starts, if `buffer` was made with CL_MEM_USE_HOST_PTR.
  const void* host_memory = nullptr;
};

/// `handle` is a valid cl_mem.
region region_of(const void* handle);

}  // namespace tilefft::runtime::opencl
