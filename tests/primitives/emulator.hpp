#pragma once

#include <tilefft/queue.hpp>

namespace tilefft::test {

/// A device that runs CUDA kernels on the host, so that sub-groups and look-back are tested where
/// there is no GPU. The host's compiler builds them. Groups run one after another, and their
/// threads take turns: so it finds wrong logic, but few races.
queue emulated_cuda_queue();

}  // namespace tilefft::test
