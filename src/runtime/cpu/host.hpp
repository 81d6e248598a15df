#pragma once

#include <memory>

#include "runtime/runtime.hpp"

namespace tilefft::runtime {

/// The host's processor. Its queues run each call on the calling thread, and need no lock.
const std::shared_ptr<device>& host_device();

}  // namespace tilefft::runtime
