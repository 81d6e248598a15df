#include <tilefft/memory.hpp>

#include <algorithm>
#include <limits>

#include <tilefft/error.hpp>

#include "launch/reclaim.hpp"
#include "launch/submission.hpp"
#include "runtime/runtime.hpp"
#include "support/access.hpp"
#include "support/message.hpp"

namespace tilefft {
namespace {

using detail::access;

void* checked_handle(const queue& on, const input_data& array, std::size_t first,
                     std::size_t count) {
  const array_info found = inspect(on, array);
  if (first > found.bytes || count > found.bytes - first) {
    throw invalid_configuration(
        message(count, " bytes from byte ", first, " do not fit an array of ", found.bytes));
  }
  return found.native_handle;
}

}  // namespace

pinned_memory::pinned_memory(const queue& owner, std::size_t bytes) : size_(bytes) {
  if (bytes > std::numeric_limits<std::ptrdiff_t>::max()) {
    throw out_of_memory(message("cannot pin ", bytes, " bytes: the size overflows"), bytes);
  }
  access::impl(owner)->context->device->check_usable();
  start_ = detail::retry_if_out_of_memory([&] {
    return access::impl(owner)->context->allocate_pinned(std::max<std::size_t>(bytes, 1));
  });
}

array_info inspect(const queue& on, const input_data& array, const char* role) {
  const detail::array_view& view = access::first(array);
  runtime::context& context = *access::impl(on)->context;
  if (access::is_split(array)) {
    throw invalid_configuration(message("the ", role, " is split; give one array"));
  }
  return {view.handle, view.type, detail::reachable_bytes(context, view, role)};
}

void read_bytes(const queue& on, const input_data& array, std::span<std::byte> to,
                std::size_t first_byte) {
  if (to.empty()) return;
  access::impl(on)->read(checked_handle(on, array, first_byte, to.size()), first_byte, to.data(),
                         to.size());
}

void write_bytes(const queue& on, const output_data& array, std::span<const std::byte> from,
                 std::size_t first_byte) {
  if (from.empty()) return;
  access::impl(on)->write(checked_handle(on, array, first_byte, from.size()), first_byte,
                          from.data(), from.size());
}

}  // namespace tilefft
