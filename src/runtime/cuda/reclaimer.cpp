#include "runtime/cuda/reclaimer.hpp"

#include <new>
#include <utility>

namespace tilefft::runtime::cuda {
namespace {

/// After any other error, the context runs no more work.
bool is_pending(CUevent_st* event) { return driver().query_event(event) == cuda_error_not_ready; }

}  // namespace

reclaimer::reclaimer(CUctx_st* context) : context_(context) {
  const relaxed_scope scope(context_);
  call(driver().create_stream, &stream_, cu_stream_non_blocking);
}

reclaimer::progress reclaimer::watch_stream() {
  const relaxed_scope scope(context_);
  const std::lock_guard lock(mutex_);
  if (abandoned_.empty() || is_pending(abandoned_.front())) {
    std::list<CUevent_st*> fresh(1);
    call(driver().create_event, &fresh.front(), cu_event_disable_timing);
    // One stream that is held up must not keep the events behind it from being used again.
    if (!abandoned_.empty()) abandoned_.splice(abandoned_.end(), abandoned_, abandoned_.begin());
    watched_.splice(watched_.begin(), fresh);
  } else {
    watched_.splice(watched_.begin(), abandoned_, abandoned_.begin());
  }
  return watched_.begin();
}

void reclaimer::stop_watching(progress stream) noexcept {
  const std::lock_guard lock(mutex_);
  abandoned_.splice(abandoned_.end(), watched_, stream);
}

bool reclaimer::follow_work() noexcept {
  bool has_work = false;
  const auto follow = [&](CUevent_st* event) {
    if (!is_pending(event)) return false;
    driver().stream_wait(stream_, event, 0U);
    return has_work = true;
  };
  for (CUevent_st* event : watched_) follow(event);
  abandoned_.remove_if([&](CUevent_st* event) {
    if (follow(event)) return false;
    driver().destroy_event(event);
    return true;
  });
  return has_work;
}

void reclaimer::free(address memory) noexcept {
  const relaxed_scope scope(context_);
  std::unique_lock lock(mutex_);
  const bool has_work = follow_work();
  if (driver().free_in_order(memory, stream_) == cuda_success) {
    if (!has_work) driver().finish_stream(stream_);
    has_uncollected_memory_ = has_work;
    return;
  }
  // Some devices, such as virtual GPUs, cannot free in stream order.
  lock.unlock();
  driver().finish_stream(stream_);
  driver().free(memory);
}

void reclaimer::retire(CUmod_st* module) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    retired_modules_.push_back(module);
  } catch (const std::bad_alloc&) {
    const relaxed_scope scope(context_);
    wait_for_work();
    driver().unload_module(module);
  }
}

void reclaimer::collect_if_idle() noexcept {
  if (!has_uncollected_memory_) return;
  const relaxed_scope scope(context_);
  const std::lock_guard lock(mutex_);
  if (driver().query_stream(stream_) == cuda_error_not_ready) return;
  driver().finish_stream(stream_);
  has_uncollected_memory_ = false;
}

void reclaimer::wait_for_work() noexcept {
  const relaxed_scope scope(context_);
  std::unique_lock lock(mutex_);
  follow_work();
  lock.unlock();
  driver().finish_stream(stream_);
}

void reclaimer::unload_retired_modules() noexcept {
  std::unique_lock lock(mutex_);
  const std::vector<CUmod_st*> modules = std::exchange(retired_modules_, {});
  lock.unlock();
  if (modules.empty()) return;
  const relaxed_scope scope(context_);
  wait_for_work();
  for (CUmod_st* module : modules) driver().unload_module(module);
}

}  // namespace tilefft::runtime::cuda
