#include "runtime/workspace.hpp"

#include <atomic>
#include <set>
#include <utility>

#include "runtime/runtime.hpp"

namespace tilefft::runtime {
namespace {

struct pool_list {
  std::mutex mutex;
  std::set<workspace_pool*> pools;
};

pool_list& all_pools() {
  static auto* const list = new pool_list;  // Never destroyed: queues may outlive main.
  return *list;
}

std::atomic<graph_reference*> retired = nullptr;

}  // namespace

workspace_pool::workspace_pool() {
  const std::lock_guard lock(all_pools().mutex);
  all_pools().pools.insert(this);
}

workspace_pool::~workspace_pool() {
  const std::lock_guard lock(all_pools().mutex);
  all_pools().pools.erase(this);
}

workspace_loan workspace_pool::borrow(context& home, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  const bool is_lent = block_.use_count() > 1;  // To a call further up this thread's stack.
  if (!block_ || is_lent || block_->bytes < bytes || block_->owner.get() != &home) {
    block_.reset();
    block_ = home.allocate(bytes);
  }
  return {std::move(lock), block_};
}

workspace_pool* workspace_pool::of_this_thread() {
  thread_local bool has_ended = false;
  struct thread_pool : workspace_pool {
    ~thread_pool() { has_ended = true; }
  };
  if (has_ended) return nullptr;
  thread_local thread_pool pool;
  return &pool;
}

void workspace_pool::for_each_idle(const auto& action) {
  const std::lock_guard lock(all_pools().mutex);
  for (workspace_pool* pool : all_pools().pools) {
    const std::unique_lock idle(pool->mutex_, std::try_to_lock);
    if (idle && pool->block_) action(pool->block_);
  }
}

void workspace_pool::release_all() {
  for_each_idle([](std::shared_ptr<memory>& block) { block.reset(); });
}

std::size_t workspace_pool::idle_bytes() {
  std::size_t bytes = 0;
  for_each_idle([&](const std::shared_ptr<memory>& block) { bytes += block->bytes; });
  return bytes;
}

void graph_reference::retire(void* reference) {
  auto* const node = static_cast<graph_reference*>(reference);
  node->next_ = retired;
  while (!retired.compare_exchange_weak(node->next_, node)) {
  }
}

bool graph_reference::any_retired() { return retired != nullptr; }

void graph_reference::destroy_retired() {
  for (graph_reference* node = retired.exchange(nullptr); node != nullptr;) {
    delete std::exchange(node, node->next_);
  }
}

}  // namespace tilefft::runtime
