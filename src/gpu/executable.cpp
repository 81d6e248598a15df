#include "gpu/executable.hpp"

#include <tilefft/error.hpp>

namespace tilefft::gpu {

std::unique_ptr<runtime::executable> make_executable(
    const planner::program& /*program*/, const std::shared_ptr<runtime::context>& /*context*/) {
  throw unsupported_configuration("the GPU back end is not built yet");
}

}  // namespace tilefft::gpu
