#include <tilefft/cache.hpp>

#include <utility>

#include "api/plan_cache.hpp"
#include "launch/kernel_store.hpp"
#include "launch/reclaim.hpp"
#include "runtime/kernel_cache.hpp"
#include "support/log.hpp"
#include "support/os/fork.hpp"

namespace tilefft {
namespace {

using detail::plan_cache;
using hook_pointer = std::shared_ptr<const std::function<void()>>;

/// Guarded by the state_lock.
hook_pointer& current_hook() {
  return os::made_once([] { return hook_pointer(); });
}

hook_pointer copy_of_hook() {
  const hook_pointer& hook = current_hook();
  const os::state_lock lock;
  return hook;
}

void release_idle_workspace() {
  runtime::graph_reference::destroy_retired();
  runtime::workspace_pool::release_all();
}

}  // namespace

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
  release_idle_workspace();
}

void set_out_of_memory_hook(std::function<void()> hook) {
  hook_pointer next = hook ? std::make_shared<std::function<void()>>(std::move(hook)) : nullptr;
  hook_pointer& current = current_hook();
  const os::state_lock lock;
  current.swap(next);
}

void detail::reclaim_memory() {
  plan_cache::instance().drop_idle();
  release_idle_workspace();
  log_line("memory", "an allocation failed; idle plans and workspace are dropped");

  thread_local bool is_in_hook = false;  // An allocation may fail inside the hook as well.
  const hook_pointer hook = copy_of_hook();
  if (!hook || std::exchange(is_in_hook, true)) return;
  const auto leave = [](bool* flag) { *flag = false; };
  const std::unique_ptr<bool, decltype(leave)> inside(&is_in_hook);
  (*hook)();
}

kernel_cache_info get_kernel_cache_info() { return runtime::kernel_cache::describe(); }

std::size_t clear_kernel_cache() { return runtime::kernel_cache::clear(); }

}  // namespace tilefft
