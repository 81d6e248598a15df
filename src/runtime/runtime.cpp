#include "runtime/runtime.hpp"

#include <algorithm>

#include <tilefft/error.hpp>

#include "support/log.hpp"

namespace tilefft::runtime {

memory::~memory() { owner->release(handle); }

std::shared_ptr<memory> context::allocate(std::size_t bytes, const void* contents) {
  void* handle = try_allocate(std::max<std::size_t>(bytes, 1), bytes > 0 ? contents : nullptr);
  if (handle == nullptr) {
    throw out_of_memory(message("cannot allocate ", bytes, " bytes on ", device->id));
  }
  return std::make_shared<memory>(shared_from_this(), handle, bytes);
}

bool fits(const kernel_source& source, const device_limits& limits) {
  return source.threads <= limits.max_group_threads &&
         source.local_bytes <= static_cast<std::size_t>(limits.group_local_bytes);
}

std::shared_ptr<kernel> reject(const kernel_source& source, const std::string& log) {
  // The words of NVIDIA's, AMD's and Intel's compilers.
  for (const char* words :
       {"too much shared data", "local memory (", "local memory limit", "SLM size"}) {
    if (log.find(words) != std::string::npos) return nullptr;
  }
  throw device_error(message("kernel ", source.name, " does not compile:\n", log));
}

const device_list& list_devices(std::vector<std::shared_ptr<device>> (*find)()) {
  auto list = std::make_unique<device_list>();
  try {
    list->devices = find();
  } catch (const error& failure) {
    list->missing = failure.what();
    log_line("device", list->missing);
  }
  return *list.release();
}

queue::loan queue::borrow_workspace(std::size_t bytes) {
  std::unique_lock lock(workspace_mutex_);
  if (!workspace_ || workspace_->bytes < bytes) {
    workspace_.reset();
    workspace_ = context->allocate(bytes);
  }
  return {std::move(lock), workspace_->handle};
}

}  // namespace tilefft::runtime
