#include "runtime/location.hpp"

namespace tilefft::runtime {

location locate(const device& target, const void* handle) {
  if (target.has_addresses() || handle == nullptr) {
    return {.address = reinterpret_cast<std::intptr_t>(handle)};
  }
  const region part = target.region_of(handle);
  if (part.host_memory == nullptr) return {.buffer = part.buffer, .address = part.first_byte};
  return {.address = reinterpret_cast<std::intptr_t>(part.host_memory) + part.first_byte,
          .may_be_copied = true};
}

}  // namespace tilefft::runtime
