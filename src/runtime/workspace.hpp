#pragma once

// Memory that is kept in case it is needed again, and can be taken back at any time.

#include <cstddef>
#include <memory>
#include <mutex>

namespace tilefft::runtime {

class context;
class memory;

/// Scratch memory on loan to one call. The call gives all its work to the queue before it lets go,
/// so the queue's order keeps two calls apart.
struct workspace_loan {
  std::unique_lock<std::recursive_mutex> lock;
  std::shared_ptr<memory> block;
};

/// Keeps one block, as large as the largest that was asked for, for calls that run in one order.
class workspace_pool {
 public:
  workspace_pool();
  workspace_pool(const workspace_pool&) = delete;
  workspace_pool& operator=(const workspace_pool&) = delete;
  ~workspace_pool();

  /// Waits for any loan to another thread to end.
  workspace_loan borrow(context& home, std::size_t bytes);

  /// For queues whose order is that of the calling thread. Null while the thread is ending.
  static workspace_pool* of_this_thread();
  /// Frees the blocks of all pools, except those on loan.
  static void release_all();
  /// What release_all would free.
  static std::size_t idle_bytes();

 private:
  static void for_each_idle(const auto& action);

  std::recursive_mutex mutex_;  ///< A user's callback may itself run a transform.
  std::shared_ptr<memory> block_;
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
