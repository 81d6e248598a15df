#pragma once

// Compiles that no call waits for. One thread of low priority does them in turn, and ends when
// there are no more. The exit waits for the compile that is running, and drops the others.

#include <atomic>
#include <chrono>
#include <future>
#include <memory>

#include "runtime/runtime.hpp"

namespace tilefft::runtime {

class background_compile {
 public:
  /// The compile is dropped if the last pointer to it goes before it begins. Null if too many are
  /// waiting, or if no thread can be started.
  static std::shared_ptr<background_compile> start(std::shared_ptr<context> home,
                                                   kernel_source source);

  /// Whether the background thread is running.
  static bool is_serving();

  background_compile(std::shared_ptr<context> home, kernel_source source)
      : source(std::move(source)), home_(std::move(home)) {}

  [[nodiscard]] bool is_done() const { return wait_for({}); }
  /// The result of context::compile, or its exception. The caller compiles the kernel itself if the
  /// background thread has not begun to, or is not done after `patience`. Call it once.
  std::shared_ptr<kernel> finish(std::chrono::duration<double> patience);

  const kernel_source source;

 private:
  static void serve();
  void run();
  [[nodiscard]] bool wait_for(std::chrono::duration<double> time) const {
    return result_.wait_for(time) == std::future_status::ready;
  }

  const std::shared_ptr<context> home_;
  std::atomic<bool> is_taken_ = false;
  std::promise<kernel_loader> promise_;
  std::shared_future<kernel_loader> result_ = promise_.get_future();
};

}  // namespace tilefft::runtime
