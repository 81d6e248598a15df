#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <utility>

#include "support/os/fork.hpp"

namespace tilefft {

/// The most recently used results of a pure function, within a budget of bytes. Threads may share
/// it, and it survives a fork. Keys and values are plain data, since they die under the state_lock.
template <class Key, class Value>
class memo {
 public:
  explicit memo(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// Null if the key has no value.
  [[nodiscard]] std::shared_ptr<const Value> find(const Key& key) {
    const os::state_lock lock;
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    by_use_.splice(by_use_.begin(), by_use_, found->second.place);
    return found->second.value;
  }

  /// Whether it would keep a value of this size.
  [[nodiscard]] bool has_room_for(std::size_t bytes) const {
    return bytes + sizeof(Key) + sizeof(entry) <= most_bytes_;
  }

  /// `bytes` is the memory that the key and the value own.
  void add(Key key, std::shared_ptr<const Value> value, std::size_t bytes) {
    if (!has_room_for(bytes)) return;
    bytes += sizeof(Key) + sizeof(entry);
    std::list<const Key*> use(1);
    const os::state_lock lock;
    const auto [at, added] =
        entries_.try_emplace(std::move(key), entry{std::move(value), bytes, use.begin()});
    if (!added) return;  // Another thread has made it too.
    use.front() = &at->first;
    by_use_.splice(by_use_.begin(), use);
    for (bytes_ += bytes; bytes_ > most_bytes_; by_use_.pop_back()) {
      const auto oldest = entries_.find(*by_use_.back());
      bytes_ -= oldest->second.bytes;
      entries_.erase(oldest);
    }
  }

 private:
  struct entry {
    std::shared_ptr<const Value> value;
    std::size_t bytes;
    typename std::list<const Key*>::iterator place;
  };

  std::size_t most_bytes_, bytes_ = 0;
  std::map<Key, entry> entries_;
  std::list<const Key*> by_use_;  ///< The most recently used comes first.
};

}  // namespace tilefft
