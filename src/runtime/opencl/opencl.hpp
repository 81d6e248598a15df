#pragma once

#include <memory>

#include "runtime/runtime.hpp"

namespace tilefft::runtime {

/// Opens the OpenCL loader on first use. Without it, the list is empty.
const device_list& opencl_devices();

std::shared_ptr<queue> wrap_opencl_queue(_cl_command_queue* native);

/// Takes over one reference to a cl_context, and one to a cl_device_id of it.
std::shared_ptr<context> adopt_opencl_context(void* native, void* native_device);

}  // namespace tilefft::runtime
