#include "support/os/caches.hpp"

#include <unistd.h>

#include "support/os/fork.hpp"

namespace tilefft::os {

const reported_caches& data_caches() {
  return made_once([] {
    reported_caches found;
#ifdef _SC_LEVEL1_DCACHE_SIZE
    if (const long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0) found.level_1_bytes = bytes;
    if (const long bytes = sysconf(_SC_LEVEL3_CACHE_SIZE); bytes > 0) found.level_3_bytes = bytes;
#endif
    return found;
  });
}

}  // namespace tilefft::os
