#include "support/os/per_thread.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <new>
#include <type_traits>

namespace tilefft::os {
namespace {

static_assert(std::is_same_v<pthread_key_t, unsigned>);

/// Threads call into the library when they end, and the pool's threads sleep in it. So dlclose must
/// not unload the shared object that holds it, which may be a user's plug-in.
[[gnu::constructor]] void stay_loaded() {
  Dl_info symbol{};
  void* found = nullptr;
  if (dladdr1(reinterpret_cast<void*>(&stay_loaded), &symbol, &found, RTLD_DL_LINKMAP) == 0) return;
  const char* const file = static_cast<const link_map*>(found)->l_name;  // Empty for a program.
  if (*file != '\0') dlopen(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

}  // namespace

thread_end_hook::thread_end_hook(void (*function)(void*)) {
  if (pthread_key_create(&key_, function) != 0) throw std::bad_alloc();
}

void thread_end_hook::arm(void* argument) const {
  if (pthread_setspecific(key_, argument) != 0) throw std::bad_alloc();
}

}  // namespace tilefft::os
