#include "runtime/opencl/memory.hpp"

#include "runtime/opencl/loader.hpp"

namespace tilefft::runtime::opencl {
namespace {

template <class T>
T property_of(memory_id memory, unsigned what) {
  return ask<T>(loader().memory_info, memory, what).value_or(T{});
}

}  // namespace

region region_of(const void* handle) {
  region part{static_cast<memory_id>(const_cast<void*>(handle))};
  // A sub-buffer has no sub-buffers of its own.
  if (auto* const parent = property_of<memory_id>(part.buffer, cl_mem_associated_memobject)) {
    part = {parent, static_cast<std::int64_t>(property_of<size_t>(part.buffer, cl_mem_offset))};
  }
  if ((property_of<flags>(part.buffer, cl_mem_flags) & cl_mem_use_host_ptr) != 0) {
    part.host_memory = property_of<void*>(part.buffer, cl_mem_host_ptr);
  }
  return part;
}

}  // namespace tilefft::runtime::opencl
