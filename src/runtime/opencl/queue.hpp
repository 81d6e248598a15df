#pragma once

#include <memory>

#include "runtime/opencl/loader.hpp"
#include "runtime/runtime.hpp"

namespace tilefft::runtime::opencl {

/// `native` is an in-order queue of the context.
std::shared_ptr<queue> make_opencl_queue(std::shared_ptr<context> owner, owned<queue_id> native);

}  // namespace tilefft::runtime::opencl
