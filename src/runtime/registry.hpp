#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "support/os/fork.hpp"

namespace tilefft::runtime {

/// The living T for this key, or else a new one. It gives each of a driver's contexts one object,
/// so that its queues share buffers and plans.
template <class T, class Key, class... Arguments>
std::shared_ptr<T> shared_instance(const Key& key, Arguments&&... arguments) {
  static constinit os::fork_aware_mutex making;
  auto& known = os::made_once([] { return std::map<Key, std::weak_ptr<T>>(); });
  const std::lock_guard one_at_a_time(making);
  if (const auto found = known.find(key); found != known.end()) {
    if (std::shared_ptr<T> living = found->second.lock()) return living;
  }
  std::shared_ptr<T> instance = std::make_shared<T>(std::forward<Arguments>(arguments)...);
  const os::state_lock lock;
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  known[key] = instance;
  return instance;
}

}  // namespace tilefft::runtime
