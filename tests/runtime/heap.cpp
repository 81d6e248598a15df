#include "runtime/heap.hpp"

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

namespace tilefft::test {
namespace {

std::atomic<std::size_t> live_bytes = 0;
thread_local failing_allocations* failures = nullptr;
thread_local const std::function<void()>* interruption = nullptr;
thread_local std::size_t until_interruption = 0;

#ifdef __SANITIZE_ADDRESS__
// Unlike libc's allocator, that of GCC 12's AddressSanitizer can be left locked in the child of a
// fork. So a fork waits for the threads that are in it.
constinit std::mutex allocator;

void watch_for_forks() {
  const auto unlock = [] { allocator.unlock(); };
  pthread_atfork([] { allocator.lock(); }, unlock, unlock);
}
// The handler that is registered first locks last. The library allocates under its own lock.
[[gnu::used, gnu::section(".preinit_array")]] void (*const before_the_library)() = watch_for_forks;

std::unique_lock<std::mutex> hold_off_forks() { return std::unique_lock(allocator); }
#else
std::unique_lock<std::mutex> hold_off_forks() { return {}; }
#endif

void* allocate(std::size_t bytes, std::align_val_t alignment = {}) noexcept {
  if (interruption != nullptr && until_interruption-- == 0)
    (*std::exchange(interruption, nullptr))();
  const auto lock = hold_off_forks();
  void* memory = nullptr;
  const std::size_t step = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  if ((failures != nullptr && failures->fails(bytes)) ||
      posix_memalign(&memory, step, bytes) != 0) {
    return nullptr;
  }
  live_bytes.fetch_add(malloc_usable_size(memory), std::memory_order_relaxed);
  return memory;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

void release(void* memory) noexcept {
  const auto lock = hold_off_forks();
  live_bytes.fetch_sub(malloc_usable_size(memory), std::memory_order_relaxed);
  std::free(memory);
}

}  // namespace

std::size_t heap_bytes() { return live_bytes; }

void interrupt_allocation(std::size_t spared, const std::function<void()>* action) {
  until_interruption = spared;
  interruption = action;
}

failing_allocations::failing_allocations(std::size_t least_bytes, std::size_t spared,
                                         std::size_t failing)
    : least_bytes_(least_bytes), spared_(spared), failing_(failing) {
  failures = this;
}

failing_allocations::~failing_allocations() { failures = nullptr; }

bool failing_allocations::fails(std::size_t bytes) {
  return bytes >= least_bytes_ && ++seen_ > spared_ && seen_ - spared_ <= failing_;
}

}  // namespace tilefft::test

using std::align_val_t, std::nothrow_t, std::size_t;
using tilefft::test::allocate, tilefft::test::or_throw, tilefft::test::release;

void* operator new(size_t n) { return or_throw(allocate(n)); }
void* operator new(size_t n, align_val_t a) { return or_throw(allocate(n, a)); }
void* operator new(size_t n, const nothrow_t&) noexcept { return allocate(n); }
void* operator new(size_t n, align_val_t a, const nothrow_t&) noexcept { return allocate(n, a); }
void operator delete(void* p) noexcept { release(p); }
void operator delete(void* p, size_t) noexcept { release(p); }
void operator delete(void* p, align_val_t) noexcept { release(p); }
void operator delete(void* p, size_t, align_val_t) noexcept { release(p); }
