#include "runtime/cpu/describe.hpp"

#include <algorithm>
#include <bit>

#include "support/os/host_info.hpp"
#include "support/os/host_memory.hpp"

namespace tilefft::runtime {
namespace {

void describe_arithmetic(description& result, const os::processor_info& processor) {
  const auto flags = split_words(processor.extensions);
  if (flags.empty()) return;
  const auto has = [&](auto... any) { return ((std::ranges::count(flags, any) > 0) || ...); };
  result.set(info::extensions, flags);

  const bool half = has("avx512_fp16", "asimdhp"), fused = has("fma", "asimd");
  result.set(info::supports_half, half);
  result.set(info::supports_bfloat16, has("avx512_bf16", "bf16"));
  result.set(info::float_features, ieee_features(fused));
  result.set(info::double_features, ieee_features(fused));
  if (half) result.set(info::half_features, ieee_features(true));

  const int base = has("sse2", "asimd") ? 16 : 0;
  const int integer = has("avx512bw") ? 64 : has("avx2") ? 32 : base;
  const int real = has("avx512f") ? 64 : has("avx") ? 32 : base;
  const std::array widths{integer,  integer / 2, integer / 4,        integer / 8,
                          real / 4, real / 8,    half ? real / 2 : 0};
  for (std::size_t i = 0; i < widths.size(); ++i) {
    result.set_positive(native_vector_widths[i], widths[i]);
  }
}

void describe_memory(description& result, const os::processor_info& processor) {
  result.set_positive(info::global_memory_bytes, os::installed_memory_bytes());
  result.set_positive(info::cache_bytes, processor.last_level_cache_bytes);
  result.set_positive(info::cache_line_bytes, processor.cache_line_bytes);
  for (const auto& kind : {info::device_allocations, info::host_allocations,
                           info::shared_allocations, info::system_allocations}) {
    result.set(kind, true);
  }
  result.set(info::atomic_orders, all_memory_orders());
  result.set(info::atomic_scopes, std::vector{info::memory_scope::system});
}

}  // namespace

void describe_host(description& result) {
  const os::processor_info processor = os::read_processor_info();
  const os::system_info system = os::read_system_info();
  result.set(info::type, info::device_type::cpu);
  result.set(info::vendor, processor.vendor);
  result.set(info::architecture, system.architecture);
  result.set(info::platform, system.release);
  result.set_positive(info::clock_hertz, processor.clock_hertz);
  result.set(info::is_little_endian, std::endian::native == std::endian::little);
  result.set_positive(info::timer_resolution_nanoseconds, system.timer_resolution_nanoseconds);
  describe_arithmetic(result, processor);
  describe_memory(result, processor);
}

}  // namespace tilefft::runtime
