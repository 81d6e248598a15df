#pragma once

#include <tilefft/queue.hpp>

namespace tilefft::test {

/// A queue on TILEFFT_TEST_DEVICE, which is `cpu` by default. With TILEFFT_TEST_LIMITS set to
/// `h100`, `small` or `tiny`, the device plans as one of those in gpu_limits.hpp.
const queue& test_queue();

}  // namespace tilefft::test
