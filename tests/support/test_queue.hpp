#pragma once

#include <tilefft/queue.hpp>

namespace tilefft::test {

/// A queue on TILEFFT_TEST_DEVICE, which is `cpu` by default. With TILEFFT_TEST_LIMITS set to
/// `h100` or `small`, the device plans as an H100 does, or as a GPU with 32 KiB of local memory.
const queue& test_queue();

}  // namespace tilefft::test
