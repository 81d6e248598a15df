#pragma once

#include <cstddef>
#include <list>
#include <map>
#include <memory>
#include <utility>

#include "support/os/fork.hpp"

namespace tilefft {

/// What all memos have in common, so that the plan cache can limit them together.
class any_memo {
 public:
  any_memo(const any_memo&) = delete;
  any_memo& operator=(const any_memo&) = delete;

  /// The bytes that all memos hold.
  static std::size_t all_bytes();
  static void clear_all();

 protected:
  any_memo() = default;
  ~any_memo() = default;

  /// Call it once the memo is constructed. It must then live as long as the process.
  void enlist();

  std::size_t bytes_ = 0;  ///< Guarded by the state_lock.

 private:
  /// Needs the state_lock.
  virtual void clear() = 0;

  any_memo* next_ = nullptr;
};

/// The most recently used results of a pure function, within a budget of bytes. Threads may share
/// it, and it survives a fork. Keys and values are plain data, since they die under the state_lock.
template <class Key, class Value>
class memo final : public any_memo {
 public:
  explicit memo(std::size_t most_bytes) : most_bytes_(most_bytes) { enlist(); }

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

  void clear() override {
    entries_.clear();
    by_use_.clear();
    bytes_ = 0;
  }

  std::size_t most_bytes_;
  std::map<Key, entry> entries_;
  std::list<const Key*> by_use_;  ///< The most recently used comes first.
};

}  // namespace tilefft
