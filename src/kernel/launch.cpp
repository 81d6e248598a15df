#include <tilefft/kernel/launch.hpp>

#include <algorithm>
#include <cstring>
#include <limits>

#include <tilefft/kernel/host.hpp>

#include "api/submission.hpp"
#include "cpu/aligned.hpp"
#include "kernel/survey.hpp"
#include "kernel/writer.hpp"
#include "support/message.hpp"

namespace tilefft::detail {
namespace {

using kind = launch_argument::kind;

constexpr std::int64_t most_groups = std::numeric_limits<std::int32_t>::max();
constexpr int most_group_size = 1 << 16;
constexpr std::size_t most_local_bytes = std::size_t{1} << 24;
/// The size of the groups that a GPU runs independent items in.
constexpr int item_threads = 256;

void check_local(const launch_argument& given, const std::string& role) {
  const std::size_t most = most_local_bytes / size_of(given.type);
  if (given.local_count == 0 || given.local_count > most) {
    throw invalid_configuration(message("the ", role, " is local memory of ", given.local_count,
                                        " elements; it must have from 1 to ", most));
  }
}

void check_global(runtime::context& context, const launch_argument& given,
                  const std::string& role) {
  const array_view& array = given.array;
  reachable_bytes(context, array, role.c_str());
  const std::size_t scalar_bytes = size_of(given.type.scalar);
  if (!array.is_opencl_memory &&
      reinterpret_cast<std::uintptr_t>(array.handle) % scalar_bytes != 0) {
    throw invalid_configuration(
        message("the ", role, " is not aligned to its ", scalar_bytes, "-byte scalars"));
  }
}

void check_arguments(runtime::context& context, const user_kernel& user, bool has_groups) {
  for (std::size_t i = 0; i < user.arguments.size(); ++i) {
    const launch_argument& given = user.arguments[i];
    const std::string role = "argument " + std::to_string(i);
    if (given.is == kind::global) check_global(context, given, role);
    if (given.is == kind::local && !has_groups) {
      throw invalid_configuration(
          message("the ", role, " is local memory, which needs a launch of tilefft::groups"));
    }
    if (given.is == kind::local) check_local(given, role);
  }
}

void run_on_host(const user_kernel& user, std::int64_t count) {
  // What an item costs is unknown, so all threads are asked. None that comes late is waited for.
  const int threads = host_threads(std::numeric_limits<double>::infinity());
  host_ranges(threads, count, [&](std::int64_t begin, std::int64_t end) {
    std::vector<cpu::aligned_array<std::byte>> local;
    std::vector<void*> addresses;
    for (const launch_argument& given : user.arguments) {
      addresses.push_back(given.is == kind::local
                              ? local.emplace_back(given.local_count * size_of(given.type)).data()
                              : static_cast<std::byte*>(given.array.handle) + given.first_byte);
    }
    user.run(addresses.data(), begin, end);
  });
}

/// In the order that kernel::write gives them.
std::vector<runtime::kernel_argument> device_arguments(const user_kernel& user,
                                                       std::int64_t count) {
  std::vector values{argument_of(count)};
  for (const launch_argument& given : user.arguments) {
    void* const handle = given.array.handle;
    if (given.is == kind::global) values.push_back(argument_of(handle));
    if (given.first_byte != 0) values.push_back(argument_of(given.first_byte));
    if (given.is != kind::scalar) continue;
    const std::size_t bytes = size_of(given.type.scalar);
    for (std::size_t first = 0; first < size_of(given.type); first += bytes) {
      values.push_back({.bytes = bytes});
      std::memcpy(&values.back().bits, static_cast<const char*>(handle) + first, bytes);
    }
  }
  return values;
}

/// `group_size` is 0 for independent items.
event run(const queue& on, const user_kernel& user, std::int64_t count, int group_size,
          std::span<const event> earlier) {
  const bool has_groups = group_size > 0;
  const std::int64_t most = has_groups ? most_groups : most_groups * item_threads;
  if (count < 0 || count > most) {
    throw invalid_configuration(message("the count of ", has_groups ? "groups" : "items", " is ",
                                        count, "; it must be from 0 to ", most));
  }
  return submit(on, earlier, [&](submission& call) {
    if (count == 0) return;
    runtime::context& context = *call.target.context;
    check_arguments(context, user, has_groups);
    std::string key = kernel::survey(user, has_groups);
    if (context.device->backend == backend::cpu) {
      call.has_begun = true;
      return run_on_host(user, count);
    }
    for (const launch_argument& given : user.arguments) {
      key += key_of(given.is, given.type, given.first_byte != 0, given.local_count);
    }
    const int threads =
        has_groups ? group_size : std::min(item_threads, call.limits().max_group_threads);
    const auto code =
        call.kernel(key_of("user_kernel", group_size, user.arguments.size()) + key,
                    [&] { return kernel::write(user, has_groups, threads, call.limits()); });
    call.launch(*code, has_groups ? count : (count + threads - 1) / threads,
                device_arguments(user, count));
  });
}

}  // namespace

event submit_kernel(const queue& on, const items& range, const user_kernel& kernel) {
  return run(on, kernel, range.count, 0, range.wait_for);
}

event submit_kernel(const queue& on, const groups& range, const user_kernel& kernel) {
  if (range.size < 1 || range.size > most_group_size) {
    throw invalid_configuration(
        message("the size of a group is ", range.size, "; it must be from 1 to ", most_group_size));
  }
  return run(on, kernel, range.count, range.size, range.wait_for);
}

}  // namespace tilefft::detail
