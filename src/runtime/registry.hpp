#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace tilefft::runtime {

/// The living T for this key, or else a new one. It gives each of a driver's contexts one object,
/// so that its queues share buffers and plans.
template <class T, class Key, class... Arguments>
std::shared_ptr<T> shared_instance(const Key& key, Arguments&&... arguments) {
  static std::mutex mutex;
  static auto* const known = new std::map<Key, std::weak_ptr<T>>;  // Never destroyed.
  const std::lock_guard lock(mutex);
  std::erase_if(*known, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<T>& slot = (*known)[key];
  std::shared_ptr<T> instance = slot.lock();
  if (!instance) slot = instance = std::make_shared<T>(std::forward<Arguments>(arguments)...);
  return instance;
}

}  // namespace tilefft::runtime
