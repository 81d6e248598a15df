#include <tilefft/queue.hpp>

#include <tilefft/event.hpp>

#include "runtime/cuda/cuda.hpp"
#include "runtime/opencl/opencl.hpp"
#include "support/access.hpp"

namespace tilefft {

namespace {

runtime::device& usable(runtime::device& device) {
  device.check_usable();
  return device;
}

void check_usable(const runtime::device_list& list) {
  for (const auto& device : list.devices) device->check_usable();
}

runtime::event& usable(runtime::event& pending) {
  pending.owner().device->check_usable();
  return pending;
}

}  // namespace

queue::queue(const tilefft::device& device)
    : impl_(usable(*detail::access::impl(device)).make_queue()) {}

queue queue::from_cuda_stream(CUstream_st* stream) {
  check_usable(runtime::cuda_devices());
  return queue(runtime::wrap_cuda_stream(stream));
}

queue queue::from_opencl_queue(_cl_command_queue* native) {
  check_usable(runtime::opencl_devices());
  return queue(runtime::wrap_opencl_queue(native));
}

queue queue::with_allocator(std::shared_ptr<workspace_allocator> allocator) const {
  queue same = *this;
  same.allocator_ = std::move(allocator);
  return same;
}

device queue::device() const {
  return detail::access::make<tilefft::device>(impl_->context->device);
}

void queue::wait() const {
  impl_->context->device->check_usable();
  impl_->finish();
}

void* queue::native_handle() const { return impl_->native_handle(); }

void event::wait() const {
  if (impl_) usable(*impl_).wait();
}

bool event::is_complete() const { return !impl_ || usable(*impl_).is_complete(); }

void* event::native_handle() const { return impl_ ? usable(*impl_).native_handle() : nullptr; }

}  // namespace tilefft
