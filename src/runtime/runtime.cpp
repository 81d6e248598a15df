#include "runtime/runtime.hpp"

#include <algorithm>
#include <chrono>
#include <new>

#include <tilefft/error.hpp>

#include "runtime/kernel_cache.hpp"
#include "support/log.hpp"

namespace tilefft::runtime {

memory::~memory() {
  if (!owner->device->is_lost_in_fork()) owner->release(handle);
}

std::shared_ptr<memory> context::allocate(std::size_t bytes, const void* contents) {
  device->check_usable();
  void* handle = try_allocate(std::max<std::size_t>(bytes, 1), bytes > 0 ? contents : nullptr);
  if (handle == nullptr) {
    throw out_of_memory(message("cannot allocate ", bytes, " bytes on ", device->id), bytes);
  }
  try {
    return std::make_shared<memory>(shared_from_this(), handle, bytes);
  } catch (const std::bad_alloc&) {
    release(handle);
    throw;
  }
}

std::shared_ptr<void> context::allocate_pinned(std::size_t bytes) {
  static constexpr std::align_val_t alignment{64};
  void* const start = ::operator new(bytes, alignment, std::nothrow);
  if (start == nullptr) throw out_of_memory(message("cannot allocate ", bytes, " bytes"), bytes);
  return {start, [](void* block) { ::operator delete(block, alignment); }};
}

std::shared_ptr<kernel> context::compile(const kernel_source& source) {
  device->check_usable();
  if (source.threads > device->limits.max_group_threads ||
      source.local_bytes > static_cast<std::size_t>(device->limits.group_local_bytes)) {
    return nullptr;
  }
  std::string key = toolchain();
  const bool is_kept = !key.empty() && kernel_cache::is_usable();
  if (is_kept) {
    key += message('\n', device->name, '\n', source.text);
    try {
      if (const std::optional<std::string> image = kernel_cache::find(key)) {
        log_line("kernel cache", "hit for ", source.name);
        return load_kernel(source, *image);
      }
    } catch (const device_error& refusal) {
      log_line("kernel cache", refusal.what());
    }
  }
  const auto start = std::chrono::steady_clock::now();
  std::string image;
  std::shared_ptr<kernel> code = build_kernel(source, is_kept ? &image : nullptr);
  log_line("compile", source.name, " for ", device->id, " took ",
           (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1), " ms",
           code ? "" : ", and does not fit");
  if (!image.empty()) kernel_cache::store(key, image);
  return code;
}

std::shared_ptr<kernel> reject(const kernel_source& source, const std::string& log) {
  // The words of NVIDIA's, AMD's and Intel's compilers.
  for (const char* words :
       {"too much shared data", "local memory (", "local memory limit", "SLM size"}) {
    if (log.find(words) != std::string::npos) return nullptr;
  }
  throw device_error(message("kernel ", source.name, " does not compile:\n", log));
}

device_list list_devices(std::vector<std::shared_ptr<device>> (*find)()) {
  device_list list;
  try {
    list.devices = find();
  } catch (const error& failure) {
    list.missing = failure.what();
    log_line("device", list.missing);
  }
  return list;
}

const info::table& device::all_info() {
  return answers_.get([&] {
    check_usable();
    description result;
    result.set(info::name, name);
    result.set(info::compute_units, limits.compute_units);
    result.set(info::supports_double, limits.has_double);
    describe(result);
    return std::move(result.answers);
  });
}

void device::refuse_after_fork() const {
  throw device_error(message(id,
                             " was opened before this process was forked, and GPU drivers do "
                             "not survive a fork; use the CPU, fork before the first use of a "
                             "GPU, or spawn the process instead"));
}

workspace_loan queue::borrow_thread_workspace(std::size_t bytes) {
  if (workspace_pool* const pool = workspace_pool::of_this_thread()) {
    return pool->borrow(*context, bytes);
  }
  return {{}, context->allocate(bytes)};
}

}  // namespace tilefft::runtime
