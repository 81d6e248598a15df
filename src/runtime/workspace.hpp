#pragma once

// Memory that is kept in case it is needed again, and can be taken back at any time.

#include <atomic>
#include <cstddef>
#include <list>
#include <memory>

#include "support/os/fork.hpp"

namespace tilefft::runtime {

class context;
class memory;
class workspace_pool;

/// Scratch memory on loan to one call. The call enqueues all its work before it ends the loan, so
/// the queue's order keeps two calls from using the block at once.
struct workspace_loan {
  struct give_back {
    void operator()(workspace_pool* pool) const;
  };
  std::unique_ptr<workspace_pool, give_back> pool;  ///< Null if the block belongs to no pool.
  std::shared_ptr<memory> block;
};

/// Keeps one block, as large as the largest that was asked for, for calls that run in one order.
class alignas(64) workspace_pool {  // Threads that use different pools share no cache line.
 public:
  workspace_pool();
  workspace_pool(const workspace_pool&) = delete;
  workspace_pool& operator=(const workspace_pool&) = delete;
  ~workspace_pool();

  /// The size of the block that serves a request. On a GPU it has room for later requests too,
  /// since to replace a block takes longer than most calls do.
  static std::size_t block_bytes(const context& home, std::size_t bytes);

  /// Waits for any loan to another thread to end.
  workspace_loan borrow(context& home, std::size_t bytes);

  /// For the CPU, whose work is done when the loan ends, so that any thread may have the block
  /// next. It never waits: there are as many such pools as there have been calls at one time.
  static workspace_loan borrow_shared(context& home, std::size_t bytes);
  /// For queues whose order is that of the calling thread. Null while the thread is ending.
  static workspace_pool* of_this_thread();

  /// The most bytes that trim leaves in idle blocks which no held plan needs.
  static void set_limit(std::size_t bytes);
  /// Frees blocks, the oldest first, until the limit holds.
  static void trim() noexcept;
  /// Frees the blocks of all pools, except those on loan.
  static void release_all() noexcept;
  /// What release_all would free.
  static std::size_t idle_bytes();

 private:
  friend struct workspace_loan::give_back;

  /// The caller has locked mutex_, which the loan takes over.
  workspace_loan lend(context& home, std::size_t bytes);
  /// Returns the old block. The caller holds both mutex_ and the state_lock.
  std::shared_ptr<memory> replace_block(std::shared_ptr<memory> block);
  /// Takes the block of the first idle pool that does not fit within `limit` bytes, if there is
  /// one.
  static std::shared_ptr<memory> take_excess(std::size_t limit, bool spare_claimed);

  os::fork_aware_mutex mutex_;  ///< Locked for the length of a loan.
  std::shared_ptr<memory> block_;
  std::atomic<std::size_t> bytes_ = 0;  ///< Of the block; it may be read without a lock.
  /// Whether the block has yet to be counted against the limit, because it was on loan.
  std::atomic<bool> escaped_trim_ = false;
  bool is_shared_ = false;
  workspace_pool* next_shared_ = nullptr;
  std::list<workspace_pool*>::iterator place_;  ///< In the list of all pools.
};

/// The workspace that one plan needs. While the user holds the plan, the limit spares the blocks
/// that were made for it, so that only its first call allocates.
class workspace_claim {
 public:
  workspace_claim() = default;
  workspace_claim(const workspace_claim&) = delete;
  workspace_claim& operator=(const workspace_claim&) = delete;
  ~workspace_claim();

  void add(const context& home, std::size_t bytes);

  void hold() { ++holders_; }
  /// The last holder to let go trims the pools.
  void let_go() noexcept;
  [[nodiscard]] bool is_held() const { return holders_ > 0; }

 private:
  std::atomic<int> holders_ = 0;
  bool is_listed_ = false;
};

/// Keeps an object alive for a recorded graph. The driver lets go of it on a thread that must not
/// call the driver, so it waits in a list until another thread destroys it.
class graph_reference {
 public:
  explicit graph_reference(std::shared_ptr<const void> object) : object_(std::move(object)) {}

  /// Takes over a graph_reference that was made with new.
  static void retire(void* reference);
  static bool any_retired();
  static void destroy_retired();

 private:
  std::shared_ptr<const void> object_;
  graph_reference* next_ = nullptr;
};

}  // namespace tilefft::runtime
