#include "support/os/fork.hpp"

#include <pthread.h>

namespace tilefft::os {

constinit std::atomic<unsigned> detail::fork_depth = 0;

namespace {

constinit std::mutex state_mutex;

// Threads are numbered from 1, in the order in which they first need a number. Unlike the system's
// ids, these are not used again, and the thread that forks keeps its own in the child.
constinit std::atomic<std::uint32_t> next_number = 1;
constinit thread_local std::uint32_t own_number = 0;

// Of the threads numbered before the latest fork, only the one that forked exists. These change
// only while the child has a single thread.
constinit std::uint32_t first_number_since_fork = 1, forking_thread = 0;

std::uint32_t this_thread() {
  if (own_number == 0) own_number = next_number++;
  return own_number;
}

bool exists(std::uint32_t thread) {
  return thread != 0 && (thread >= first_number_since_fork || thread == forking_thread);
}

void before_fork() { state_mutex.lock(); }

void in_parent() { state_mutex.unlock(); }

void in_child() {
  forking_thread = own_number;
  first_number_since_fork = next_number;
  ++detail::fork_depth;
  state_mutex.unlock();
}

/// Runs before the constructors of a program's statics, which may already start threads.
[[gnu::constructor(101)]] void watch_for_forks() {
  pthread_atfork(before_fork, in_parent, in_child);
}

}  // namespace

state_lock::state_lock() { state_mutex.lock(); }

state_lock::~state_lock() { state_mutex.unlock(); }

void fork_aware_mutex::lock() {
  while (!try_lock()) wait_until_unlocked();
}

bool fork_aware_mutex::try_lock() {
  std::uint32_t holder = holder_;
  return !exists(holder) && holder_.compare_exchange_strong(holder, this_thread());
}

void fork_aware_mutex::unlock() {
  holder_ = 0;
  holder_.notify_all();
}

void fork_aware_mutex::wait_until_unlocked() const {
  for (std::uint32_t holder = holder_; exists(holder); holder = holder_) holder_.wait(holder);
}

bool fork_aware_mutex::is_locked() const { return exists(holder_); }

bool fork_aware_mutex::is_locked_by_this_thread() const { return holder_ == this_thread(); }

}  // namespace tilefft::os
