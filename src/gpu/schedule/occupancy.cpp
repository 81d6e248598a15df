// The rules by which an SM allocates its resources.

#include "gpu/schedule/occupancy.hpp"

#include <algorithm>

#include "math/factor.hpp"

namespace tilefft::gpu {

std::int64_t shared_bytes_available(const device_limits& limits, int resident) {
  // Rader's tables hold 16-bit offsets into shared memory, in units of at least 4 bytes.
  constexpr std::int64_t addressable = 4 << 16;
  const std::int64_t for_one_group = std::min(limits.group_local_bytes, addressable);
  if (resident == 1) return for_one_group;
  return std::min(for_one_group, limits.unit_local_bytes / resident - limits.reserved_local_bytes);
}

std::int64_t l1_bytes_left(const device_limits& limits, int resident, std::int64_t shared_bytes) {
  // L1 and shared memory split one array. Shared memory takes whole parts of it, plus an eighth of
  // a part, and at most all parts but one. On an H100 the array has 8 parts of 32 KiB, and shared
  // memory takes up to 7 * 32 + 4 = 228 KiB. Devices report only that last size.
  const std::int64_t part_bytes = limits.unit_local_bytes * 8 / (8 * (limits.l1_parts - 1) + 1);
  const std::int64_t wanted = resident * (shared_bytes + limits.reserved_local_bytes);
  const std::int64_t parts_taken = math::ceil_div(wanted - part_bytes / 8, part_bytes);
  return part_bytes * std::max<std::int64_t>(1, limits.l1_parts - parts_taken);
}

int registers_available(const device_limits& limits, int threads, int resident) {
  // Each partition of an SM allocates its own registers, by the warp. The fullest one sets the
  // limit, so the threads count as if every partition held as many warps as that one.
  const auto allocated_threads = static_cast<int>(
      math::round_up(std::int64_t{threads} * resident, limits.unit_partitions * limits.warp_size));
  const int unit = limits.register_allocation_unit;
  return std::min(limits.max_thread_registers,
                  limits.unit_registers / allocated_threads / unit * unit);
}

}  // namespace tilefft::gpu
