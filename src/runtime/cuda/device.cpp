#include "runtime/cuda/device.hpp"

#include <array>

#include "runtime/cuda/nvrtc.hpp"
#include "runtime/cuda/queue.hpp"
#include "support/message.hpp"

namespace tilefft::runtime::cuda {
namespace {

int handle_of(int ordinal) {
  int handle = 0;
  call(driver().device_at, &handle, ordinal);
  return handle;
}

bool software_has_hopper_launches(int architecture) {
  int version = 0;
  call(driver().version, &version);
  return version >= 12030 && nvrtc_release(architecture) >= 12010;
}

}  // namespace

cuda_device::cuda_device(int ordinal)
    : ordinal(ordinal),
      handle(handle_of(ordinal)),
      architecture(10 * attribute(cu_device_attribute_compute_capability_major) +
                   attribute(cu_device_attribute_compute_capability_minor)),
      reaches_pageable_memory(attribute(cu_device_attribute_pageable_memory_access) != 0),
      has_hopper_launches(architecture >= 90 && software_has_hopper_launches(architecture)) {
  std::array<char, 256> text{};
  call(driver().device_name, text.data(), static_cast<int>(text.size()) - 1, handle);
  backend = backend::cuda;
  id = message("cuda:", ordinal);
  name = text.data();
  is_gpu = true;
  can_interpret = true;
  limits.compute_units = attribute(cu_device_attribute_multiprocessor_count);
  limits.cache_bytes = attribute(cu_device_attribute_l2_cache_size);
  limits.max_group_threads = attribute(cu_device_attribute_max_threads_per_block);
  limits.warp_size = attribute(cu_device_attribute_warp_size);
  limits.group_local_bytes = attribute(cu_device_attribute_max_shared_memory_per_block_optin);
  limits.unit_local_bytes = attribute(cu_device_attribute_max_shared_memory_per_multiprocessor);
  limits.unit_threads = attribute(cu_device_attribute_max_threads_per_multiprocessor);
  limits.unit_registers = attribute(cu_device_attribute_max_registers_per_multiprocessor);
  limits.groups_can_wait = architecture >= 70;  // PTX has no acquire or release before that.
  // Clusters are left to the cards for data centres, and the largest to those that are whole.
  if (has_hopper_launches && architecture < 110) {
    limits.max_cluster_groups = portable_cluster_groups * (limits.compute_units >= 100 ? 2 : 1);
  }
  limits.has_prefetch = true;
  limits.has_cache_control = has_hopper_launches;
  limits.has_sub_groups = architecture >= 70;
  limits.has_real_atomics = architecture >= 60;
  limits.floats_per_double = attribute(cu_device_attribute_single_to_double_precision_perf_ratio);
  if (const std::int64_t rate = memory_bytes_per_second() / 1'000'000 / limits.compute_units) {
    limits.unit_memory_rate = rate;
  }
}

std::int64_t cuda_device::memory_bytes_per_second() const {
  // The clock is in kHz and the width in bits, and data moves on both edges of the clock.
  return std::int64_t{2000} * attribute(cu_device_attribute_memory_clock_rate) *
         attribute(cu_device_attribute_global_memory_bus_width) / 8;
}

int cuda_device::attribute(int which) const {
  int value = 0;
  call(driver().device_attribute, &value, which, handle);
  return value;
}

std::shared_ptr<queue> cuda_device::make_queue() {
  return std::make_shared<cuda_queue>(cuda_context::primary(*this));
}

}  // namespace tilefft::runtime::cuda
