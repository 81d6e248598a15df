#include <tilefft/cache.hpp>

#include <utility>

#include "api/plan_cache.hpp"
#include "launch/kernel_store.hpp"
#include "launch/reclaim.hpp"
#include "runtime/kernel_cache.hpp"

namespace tilefft {

using detail::plan_cache;

plan_cache_info get_plan_cache_info() {
  plan_cache_info info = plan_cache::instance().info();
  info.workspace_bytes = runtime::workspace_pool::idle_bytes();
  return info;
}

void set_plan_cache_limits(const plan_cache_limits& limits) {
  plan_cache::instance().set_limits(limits);
}

void clear_plan_cache() {
  plan_cache::instance().clear();
  detail::forget_kernels();
  detail::release_idle_workspace();
}

void set_out_of_memory_hook(std::function<void()> hook) {
  detail::set_reclaim_hook(std::move(hook));
}

kernel_cache_info get_kernel_cache_info() { return runtime::kernel_cache::describe(); }

std::size_t clear_kernel_cache() { return runtime::kernel_cache::clear(); }

}  // namespace tilefft
