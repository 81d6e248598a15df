#include "runtime/cpu/describe.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <ctime>
#include <fstream>

#include "support/message.hpp"

namespace tilefft::runtime {
namespace {

/// The number that a text begins with, or 0.
std::int64_t leading_number(const std::string& text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::int64_t first_processor_number(const std::string& file) {
  std::string text;
  std::ifstream("/sys/devices/system/cpu/cpu0/" + file) >> text;
  return leading_number(text);
}

void describe_arithmetic(description& result) {
  // Linux calls the list "flags" on x86 and "Features" on Arm.
  const auto flags = split_words(processor_field("flags") + processor_field("Features"));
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

void describe_memory(description& result) {
  result.set_positive(info::global_memory_bytes,
                      std::int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE));
  // The levels are listed from the first to the last, in KiB.
  for (int i = 0; const auto size = first_processor_number(message("cache/index", i, "/size"));
       ++i) {
    result.set(info::cache_bytes, size << 10);
  }
  result.set_positive(info::cache_line_bytes,
                      first_processor_number("cache/index0/coherency_line_size"));
  for (const auto& kind : {info::device_allocations, info::host_allocations,
                           info::shared_allocations, info::system_allocations}) {
    result.set(kind, true);
  }
  result.set(info::atomic_orders, all_memory_orders());
  result.set(info::atomic_scopes, std::vector{info::memory_scope::system});
}

}  // namespace

std::string processor_field(std::string_view field) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with(field) && line.find_first_not_of(" \t", field.size()) == colon &&
        colon != std::string::npos) {
      return line.substr(colon + 2);
    }
  }
  return {};
}

void describe_host(description& result) {
  result.set(info::type, info::device_type::cpu);
  result.set(info::vendor, processor_field("vendor_id"));
  if (utsname system{}; uname(&system) == 0) {
    result.set(info::architecture, system.machine);
    result.set(info::platform, message(system.sysname, ' ', system.release));
  }
  // A virtual machine has no cpufreq, and reports only its present clock.
  result.set_positive(info::clock_hertz, leading_number(processor_field("cpu MHz")) * 1'000'000);
  result.set_positive(info::clock_hertz, first_processor_number("cpufreq/cpuinfo_max_freq") * 1000);
  result.set(info::is_little_endian, std::endian::native == std::endian::little);
  if (timespec step{}; clock_getres(CLOCK_MONOTONIC, &step) == 0) {
    result.set_positive(info::timer_resolution_nanoseconds, step.tv_nsec);
  }
  describe_arithmetic(result);
  describe_memory(result);
}

}  // namespace tilefft::runtime
