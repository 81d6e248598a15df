#pragma once

#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "support/os/fork.hpp"

namespace tilefft {

/// Gives all who ask with equal keys one value, which is freed with its last holder. Threads may
/// share the table, and it survives a fork. It must outlive its values. Keys are plain data, since
/// they die under the state_lock.
template <class Key, class Value>
class sharing_table {
 public:
  /// `make` returns a Value. Two threads may both make one, which wastes work, but neither waits.
  template <class Make>
  std::shared_ptr<Value> find_or_make(Key key, const Make& make) {
    {
      const os::state_lock lock;
      for (auto [next, end] = values_.equal_range(key); next != end; ++next) {
        // It is null for one whose holder is waiting for the lock, to remove it.
        if (std::shared_ptr<Value> held = next->second.lock()) return held;
      }
    }
    const auto made = std::make_shared<holder>(*this, make);
    std::shared_ptr<Value> value(made, &made->value);
    const os::state_lock lock;
    made->place = values_.emplace(std::move(key), value);
    return value;
  }

 private:
  using map = std::multimap<Key, std::weak_ptr<Value>>;

  struct holder {
    holder(sharing_table& table, const auto& make) : table(table), value(make()) {}
    holder(const holder&) = delete;
    holder& operator=(const holder&) = delete;
    ~holder() {
      const os::state_lock lock;
      if (place) table.values_.erase(*place);
    }

    sharing_table& table;
    Value value;
    std::optional<typename map::iterator> place;
  };

  map values_;
};

}  // namespace tilefft
