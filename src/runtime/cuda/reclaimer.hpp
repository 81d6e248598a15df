#pragma once

// Frees memory and modules after the work that may still use them.
//
// cuMemFree and cuModuleUnload do not promise to wait for that work. Where they do wait, they wait
// for the whole device, and no other thread can launch a kernel meanwhile. So each queue keeps an
// event behind its latest work, and memory is freed on a stream that waits for those events.

#include <atomic>
#include <list>
#include <mutex>
#include <vector>

#include "runtime/cuda/driver.hpp"

namespace tilefft::runtime::cuda {

/// There is one for each context. Its stream and its events go when the context does.
class reclaimer {
 public:
  /// An event that its holder records after each operation that it enqueues on one stream.
  using progress = std::list<CUevent_st*>::iterator;

  explicit reclaimer(CUctx_st* context);

  progress watch_stream();
  /// The work that was recorded still counts until it is done, even if its stream is destroyed.
  void stop_watching(progress stream) noexcept;

  /// Waits for nothing.
  void free(address memory) noexcept;
  /// Only puts the module on a list: see unload_retired_modules.
  void retire(CUmod_st* module) noexcept;

  /// The driver hands freed memory back only when the host waits for the stream that freed it. This
  /// does so if that takes no time.
  void collect_if_idle() noexcept;
  /// Waits for the work that has been recorded, and so collects all freed memory.
  void wait_for_work() noexcept;
  /// Waits for the device if there are any. So call it where that happens anyway, as it does when a
  /// module is loaded.
  void unload_retired_modules() noexcept;

 private:
  /// Makes `stream_` wait for the recorded work. False if that is all done. Needs the lock.
  bool follow_work() noexcept;

  CUctx_st* const context_;
  CUstream_st* stream_ = nullptr;
  std::atomic<bool> has_uncollected_memory_ = false;
  std::mutex mutex_;
  std::list<CUevent_st*> watched_, abandoned_;
  std::vector<CUmod_st*> retired_modules_;
};

}  // namespace tilefft::runtime::cuda
