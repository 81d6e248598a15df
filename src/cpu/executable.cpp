#include "cpu/executable.hpp"

#include <tilefft/error.hpp>

namespace tilefft::cpu {

std::unique_ptr<runtime::executable> make_executable(const planner::program& /*program*/,
                                                     const device_limits& /*limits*/) {
  throw unsupported_configuration("the CPU back end is not built yet");
}

}  // namespace tilefft::cpu
