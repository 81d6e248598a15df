#include "runtime/runtime.hpp"

#include <algorithm>

#include <tilefft/error.hpp>

#include "support/message.hpp"

namespace tilefft::runtime {

memory::~memory() { owner->release(handle); }

std::shared_ptr<memory> context::allocate(std::size_t bytes, const void* contents) {
  void* handle = try_allocate(std::max<std::size_t>(bytes, 1), bytes > 0 ? contents : nullptr);
  if (handle == nullptr) {
    throw out_of_memory(message("cannot allocate ", bytes, " bytes on ", device->id));
  }
  return std::make_shared<memory>(shared_from_this(), handle, bytes);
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
