// What a cl_mem stands for.

#include "runtime/opencl/device.hpp"
#include "runtime/opencl/loader.hpp"

namespace tilefft::runtime::opencl {
namespace {

template <class T>
T property_of(memory_id memory, unsigned query) {
  return ask<T>(loader().memory_info, memory, query).value_or(T{});
}

}  // namespace

region opencl_device::region_of(const void* memory) const {
  auto* buffer = static_cast<memory_id>(const_cast<void*>(memory));
  region part{buffer};
  // A sub-buffer has no sub-buffers of its own.
  if (auto* const parent = property_of<memory_id>(buffer, cl_mem_associated_memobject)) {
    part = {parent, static_cast<std::int64_t>(property_of<size_t>(buffer, cl_mem_offset))};
    buffer = parent;
  }
  if ((property_of<flags>(buffer, cl_mem_flags) & cl_mem_use_host_ptr) != 0) {
    part.host_memory = property_of<void*>(buffer, cl_mem_host_ptr);
  }
  return part;
}

}  // namespace tilefft::runtime::opencl
