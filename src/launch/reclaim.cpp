#include "launch/reclaim.hpp"

#include <atomic>
#include <memory>
#include <utility>

#include "runtime/workspace.hpp"
#include "support/log.hpp"
#include "support/os/fork.hpp"

namespace tilefft::detail {
namespace {

using hook_pointer = std::shared_ptr<const std::function<void()>>;

constinit std::atomic<void (*)()> idle_plan_dropper = nullptr;

/// Guarded by the state_lock.
hook_pointer& current_hook() {
  return os::made_once([] { return hook_pointer(); });
}

hook_pointer copy_of_hook() {
  const hook_pointer& hook = current_hook();
  const os::state_lock lock;
  return hook;
}

}  // namespace

void set_idle_plan_dropper(void (*drop)()) { idle_plan_dropper = drop; }

void set_reclaim_hook(std::function<void()> hook) {
  hook_pointer next = hook ? std::make_shared<std::function<void()>>(std::move(hook)) : nullptr;
  hook_pointer& current = current_hook();
  const os::state_lock lock;
  current.swap(next);
}

void release_idle_workspace() {
  runtime::graph_reference::destroy_retired();
  runtime::workspace_pool::release_all();
}

void reclaim_memory() {
  if (const auto drop = idle_plan_dropper.load()) drop();
  release_idle_workspace();
  log_line("memory", "an allocation failed; idle plans and workspace are dropped");

  thread_local bool is_in_hook = false;  // An allocation may fail inside the hook as well.
  const hook_pointer hook = copy_of_hook();
  if (!hook || std::exchange(is_in_hook, true)) return;
  const auto leave = [](bool* flag) { *flag = false; };
  const std::unique_ptr<bool, decltype(leave)> inside(&is_in_hook);
  (*hook)();
}

}  // namespace tilefft::detail
