#include <tilefft/buffer.hpp>

#include <limits>

#include <tilefft/error.hpp>

#include "launch/reclaim.hpp"
#include "runtime/runtime.hpp"
#include "support/access.hpp"
#include "support/message.hpp"

namespace tilefft::detail {
namespace {

void check_range(std::size_t count, std::size_t first, std::size_t size) {
  if (first > size || count > size - first) {
    throw invalid_configuration(
        message(count, " elements from index ", first, " do not fit a buffer of ", size));
  }
}

}  // namespace

untyped_buffer::untyped_buffer(const queue& owner, std::size_t count, std::size_t element_bytes)
    : queue_(owner), count_(count), element_bytes_(element_bytes) {
  if (count > std::numeric_limits<std::ptrdiff_t>::max() / element_bytes) {
    throw out_of_memory(message("cannot allocate ", count, " elements of ", element_bytes,
                                " bytes: the size overflows"));
  }
  memory_ = retry_if_out_of_memory(
      [&] { return access::impl(owner)->context->allocate(count * element_bytes); });
}

void untyped_buffer::write(const void* from, std::size_t count, std::size_t first) {
  check_range(count, first, count_);
  if (count == 0) return;
  memory_->owner->device->check_usable();
  access::impl(queue_)->write(memory_->handle, first * element_bytes_, from,
                              count * element_bytes_);
}

void untyped_buffer::read(void* to, std::size_t count, std::size_t first) const {
  check_range(count, first, count_);
  if (count == 0) return;
  memory_->owner->device->check_usable();
  access::impl(queue_)->read(memory_->handle, first * element_bytes_, to, count * element_bytes_);
}

void* untyped_buffer::native_handle() const { return memory_->handle; }

}  // namespace tilefft::detail
