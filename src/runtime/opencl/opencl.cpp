#include "runtime/opencl/opencl.hpp"

#include <tilefft/error.hpp>

namespace tilefft::runtime {

const device_list& opencl_devices() {
  static const device_list none{{}, "this back end is not built yet"};
  return none;
}

std::shared_ptr<queue> wrap_opencl_queue(_cl_command_queue* /*native*/) {
  throw unsupported_configuration("this back end is not built yet");
}

}  // namespace tilefft::runtime
