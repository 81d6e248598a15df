#pragma once

// The sizes of the processor's data caches, as the system reports them.

#include <cstdint>
#include <optional>

namespace tilefft::os {

/// A size is empty if the system does not tell. The third cache may serve a whole socket.
struct reported_caches {
  std::optional<std::int64_t> level_1_bytes, level_3_bytes;
};

/// The system is asked only once.
const reported_caches& data_caches();

}  // namespace tilefft::os
