#pragma once

// Locks that survive fork().
//
// The child of a fork has all of its parent's memory, but only the thread that forked. A
// std::mutex, a std::call_once or the initialisation of a local static that another thread was
// inside stays locked there for ever. So state that threads share is guarded by one of these
// instead:
//
// - state_lock, for brief bookkeeping. A fork waits until it is free.
// - fork_aware_mutex, for long work. A fork does not wait, and the child finds it unlocked.
// - lazy and made_once, for values that are made on first use.

#include <atomic>
#include <cstdint>
#include <mutex>
#include <type_traits>

namespace tilefft::os {

namespace detail {
extern constinit std::atomic<unsigned> fork_depth;
}

/// How many forks lie between the process that loaded the library and this one. An object that
/// remembers another value was inherited from a parent.
inline unsigned fork_depth() { return detail::fork_depth.load(std::memory_order_relaxed); }

/// Holds the one lock that guards the library's lists and tables, so that a child never sees one of
/// them half changed. Its holder must not take it again, wait for other work, or call a driver or a
/// user's code. That includes destroying a plan, a kernel or device memory.
class state_lock {
 public:
  state_lock();
  state_lock(const state_lock&) = delete;
  state_lock& operator=(const state_lock&) = delete;
  ~state_lock();
};

/// A mutex that counts as unlocked once its holder has been lost in a fork. The holder's work may
/// be cut short at any point, so it must publish its result all at once: by an atomic store, or
/// under the state_lock.
class fork_aware_mutex {
 public:
  void lock();
  [[nodiscard]] bool try_lock();
  void unlock();

  void wait_until_unlocked() const;
  [[nodiscard]] bool is_locked() const;
  [[nodiscard]] bool is_locked_by_this_thread() const;

 private:
  std::atomic<std::uint32_t> holder_ = 0;  ///< The number of a thread, or 0.
};

namespace detail {

/// Has no destructor, since even an empty one would give a local static a guard.
template <class T>
struct lazy_pointer {
  template <class Make>
  T& get(const Make& make) {
    T* const ready = value.load(std::memory_order_acquire);
    return ready != nullptr ? *ready : make_or_wait(make);
  }

  template <class Make>
  [[gnu::cold, gnu::noinline]] T& make_or_wait(const Make& make) {
    const std::lock_guard lock(making);
    if (value == nullptr) value = new T(make());
    return *value;
  }

  fork_aware_mutex making;
  std::atomic<T*> value = nullptr;
};

}  // namespace detail

/// A value that the first thread to need it makes, while the others wait. If that thread throws, or
/// is lost in a fork, the next one makes it.
template <class T>
class lazy {
 public:
  ~lazy() { delete find(); }

  /// Null until it is made.
  [[nodiscard]] const T* find() const { return pointer_.value.load(std::memory_order_acquire); }
  /// `make` returns a T.
  template <class Make>
  const T& get(const Make& make) const {
    return pointer_.get(make);
  }

 private:
  mutable detail::lazy_pointer<T> pointer_;
};

/// Takes the place of a local static: what the lambda `make` returns, made once for the process.
/// It is never destroyed, so atexit handlers and the destructors of statics may still use it.
template <class Make>
auto& made_once(const Make& make) {
  static_assert(std::is_class_v<Make>, "each lambda has its own type, and so its own value");
  static constinit detail::lazy_pointer<std::invoke_result_t<Make>> pointer;
  return pointer.get(make);
}

}  // namespace tilefft::os
