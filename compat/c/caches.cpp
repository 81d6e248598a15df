#include <tuple>

#include <tilefft/cache.hpp>

#include "common.hpp"

using namespace tilefft::c;

tilefft_status tilefft_get_plan_cache_info(tilefft_plan_cache_info* info) {
  return give(info, [] {
    const tf::plan_cache_info now = tf::get_plan_cache_info();
    return tilefft_plan_cache_info{now.limits.plans,   now.limits.bytes, now.hits,
                                   now.misses,         now.plans,        now.bytes,
                                   now.workspace_bytes};
  });
}

tilefft_status tilefft_set_plan_cache_limits(size_t max_plans, size_t max_bytes) {
  return guarded([&] { tf::set_plan_cache_limits({max_plans, max_bytes}); });
}

tilefft_status tilefft_clear_plan_cache() { return guarded(tf::clear_plan_cache); }

tilefft_status tilefft_get_kernel_cache_folder(char* text, size_t capacity, size_t* length) {
  return give_text(text, capacity, length, [] {
    const tf::kernel_cache_info now = tf::get_kernel_cache_info();
    if (!now.problem.empty()) throw tf::unsupported_configuration(now.problem);
    return now.folder;
  });
}

tilefft_status tilefft_get_kernel_cache_size(size_t* entries, uint64_t* bytes,
                                             uint64_t* max_bytes) {
  return guarded([&] {
    const tf::kernel_cache_info now = tf::get_kernel_cache_info();
    std::tie(need(entries, "entries"), need(bytes, "bytes"), need(max_bytes, "max_bytes")) =
        std::tuple(now.entries, now.bytes, now.max_bytes);
  });
}

tilefft_status tilefft_clear_kernel_cache() { return guarded(tf::clear_kernel_cache); }
