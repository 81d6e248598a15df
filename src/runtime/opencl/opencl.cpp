#include "runtime/opencl/opencl.hpp"

#include <tilefft/error.hpp>

#include "runtime/opencl/context.hpp"
#include "runtime/opencl/queue.hpp"
#include "support/message.hpp"
#include "support/os/environment.hpp"
#include "support/os/fork.hpp"

namespace tilefft::runtime {
namespace {

using namespace opencl;

bool is_usable(device_id native) {
  const auto version = ask<std::string>(loader().device_info, native, cl_device_version);
  return version >= "OpenCL 1.2" &&
         ask<unsigned>(loader().device_info, native, cl_device_available) == cl_true &&
         ask<unsigned>(loader().device_info, native, cl_device_compiler_available) == cl_true;
}

std::vector<std::shared_ptr<device>> find_devices() {
  std::vector<std::shared_ptr<device>> found;
  for (platform_id platform : list_ids<platform_id>(loader().platforms)) {
    for (device_id native : list_ids<device_id>(loader().devices, platform, cl_device_type_all)) {
      if (!is_usable(native)) continue;
      const auto next = opencl_device::of(native, message("opencl:", found.size()));
      // PoCL 7 otherwise reads local memory again after a barrier, when it has been overwritten.
      if (next->is_pocl()) os::set_default_variable("POCL_PREGION_VALUE_REMAT", "0");
      found.push_back(next);
    }
  }
  stop_releasing_at_exit();
  if (found.empty()) {
    throw unsupported_configuration("no OpenCL driver offers a device for OpenCL 1.2 or later");
  }
  return found;
}

/// A sub-device goes by the id of the listed device that it is a part of.
std::string id_of(device_id native) {
  for (; native != nullptr;
       native = ask<device_id>(loader().device_info, native, cl_device_parent_device)
                    .value_or(nullptr)) {
    for (const auto& found : opencl_devices().devices) {
      if (static_cast<const opencl_device&>(*found).handle.get() == native) return found->id;
    }
  }
  throw unsupported_configuration("the queue's device lacks OpenCL 1.2 or a compiler");
}

}  // namespace

const device_list& opencl_devices() {
  return os::made_once([] { return list_devices(find_devices); });
}

std::shared_ptr<queue> wrap_opencl_queue(_cl_command_queue* native) {
  if (native == nullptr) throw invalid_configuration("the OpenCL queue is null");
  check_drivers_remain();
  if (const device_list& list = opencl_devices(); list.devices.empty()) {
    throw unsupported_configuration(message("cannot use an OpenCL queue: ", list.missing));
  }
  const auto properties = ask<flags>(loader().queue_info, native, cl_queue_properties);
  const auto its_context = ask<context_id>(loader().queue_info, native, cl_queue_context);
  const auto its_device = ask<device_id>(loader().queue_info, native, cl_queue_device);
  if (!properties || !its_context || !its_device) {
    throw invalid_configuration("the OpenCL queue is not a valid cl_command_queue");
  }
  if ((*properties & cl_queue_out_of_order_exec_mode_enable) != 0) {
    throw unsupported_configuration(
        "the OpenCL queue is out of order; give an in-order queue of the same context");
  }
  return make_opencl_queue(
      opencl_context::of(*opencl_device::of(*its_device, id_of(*its_device)), *its_context),
      retain(loader().retain_queue, native));
}

std::shared_ptr<context> adopt_opencl_context(void* native, void* native_device) {
  const owned<context_id> handle(static_cast<context_id>(native));
  const owned<device_id> target(static_cast<device_id>(native_device));
  return opencl_context::of(*opencl_device::of(target.get(), id_of(target.get())), handle.get());
}

}  // namespace tilefft::runtime
