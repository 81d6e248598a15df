#include "api/task.hpp"

#include <array>
#include <cstdint>

#include <tilefft/error.hpp>

#include "api/reclaim.hpp"
#include "cpu/executable.hpp"
#include "gpu/executable.hpp"
#include "plan/overlap.hpp"
#include "support/access.hpp"
#include "support/log.hpp"

namespace tilefft::detail {
namespace {

std::intptr_t address_of(const void* handle) { return reinterpret_cast<std::intptr_t>(handle); }

/// Out of line, so that a check that passes costs only its comparison.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const Parts&... parts) {
  throw invalid_configuration(message(parts...));
}

std::size_t parameter_count(const planner::operand& array) {
  return array.callback ? array.callback->parameters.size() : 0;
}

std::unique_ptr<runtime::executable> build(const planner::program& program,
                                           const std::shared_ptr<runtime::context>& context,
                                           int max_threads) {
  if (program.passes.empty()) return nullptr;
  if (context->device->backend == backend::cpu) {
    return cpu::make_executable(program, context->device->limits, max_threads);
  }
  return gpu::make_executable(program, context);
}

planner::operand plain_bytes(std::size_t count) {
  planner::operand array;
  array.where = {{static_cast<std::int64_t>(count)}, {1}};
  array.element = {scalar_type::uint8};
  return array;
}

/// Workspace from a queue's allocator or its pool, for as long as one call takes to give its work.
class borrowed_workspace {
 public:
  borrowed_workspace(const queue& on, std::size_t bytes)
      : queue_(on), allocator_(access::allocator(on).get()) {
    runtime::queue& target = *access::impl(on);
    view.bytes = bytes;
    view.is_opencl_memory = !target.context->device->has_addresses();
    if (allocator_ == nullptr) {
      loan_ = target.borrow_workspace(bytes);
      view.handle = loan_.block->handle;
      view.owner = loan_.block.get();
      return;
    }
    view.handle = allocator_->allocate(bytes, on);
    if (view.handle == nullptr) {
      throw out_of_memory(message("the workspace allocator cannot give ", bytes, " bytes"), bytes);
    }
  }
  borrowed_workspace(const borrowed_workspace&) = delete;
  borrowed_workspace& operator=(const borrowed_workspace&) = delete;
  ~borrowed_workspace() {
    if (allocator_ != nullptr) allocator_->deallocate(view.handle, view.bytes, queue_);
  }

  array_view view;

 private:
  const queue& queue_;
  workspace_allocator* allocator_;
  runtime::workspace_loan loan_;
};

}  // namespace

void check_device_supports(const runtime::device& device, scalar_type precision) {
  if (precision == scalar_type::float64 && !device.limits.has_double) {
    throw unsupported_configuration(message("precision is float64, which ", device.id, " (",
                                            device.name, ") lacks; use float32 or another device"));
  }
}

task::array_rule::array_rule(planner::operand array, const char* role)
    : planner::operand(std::move(array)),
      role(role),
      part_bytes(static_cast<std::int64_t>(size_of(element)) / (split ? 2 : 1)),
      first_byte(where.lowest() * part_bytes),
      end_byte(where.count() * part_bytes),
      scalar_bytes(size_of(element.scalar)),
      type{element.scalar, element.is_complex && !split},
      other_type(type) {}

task::task(const planner::program& program, planner::operand input, planner::operand output,
           std::shared_ptr<runtime::context> context, int max_threads)
    : input_(std::move(input), "input"),
      output_(std::move(output), "output"),
      in_place_(program.in_place),
      context_(std::move(context)),
      code_(build(program, context_, max_threads)),
      workspace_(plain_bytes(workspace_bytes()), "workspace"),
      // A kernel's machine code is about as long as its text, and a schedule takes a few KiB.
      bytes_(4096 + (code_ ? code_->table_bytes() + code_->kernel_source().size() : 0)),
      on_host_(context_->device->backend == backend::cpu),
      has_addresses_(context_->device->has_addresses()),
      is_bare_(on_host_ && code_ && workspace_bytes() == 0 &&
               parameter_count(input_) + parameter_count(output_) == 0) {
  if (in_place_ && !input_.split) input_.other_type = output_.element;
  if (in_place_ && !output_.split) output_.other_type = input_.element;
  if (is_logging()) {
    std::string lines = explain();
    lines.pop_back();
    log_line("plan", "on ", context_->device->id, '\n', lines);
  }
}

std::size_t task::workspace_bytes() const { return code_ ? code_->workspace_bytes() : 0; }

std::string task::explain() const {
  if (!code_) return "The batch is empty: a call does nothing.\n";
  return message(code_->explain(), "workspace: ", workspace_bytes(), " bytes\n",
                 "tables: ", code_->table_bytes(), " bytes\n");
}

std::string task::kernel_source() const { return code_ ? code_->kernel_source() : std::string(); }

// A short transform on the CPU takes about 10 ns, so the checks of every call are inlined into it.

[[gnu::always_inline]] inline std::size_t task::reachable_bytes(const array_view& array,
                                                                const char* role) const {
  if (array.handle == nullptr) refuse("the ", role, " is null");
  if (array.owner == nullptr) {
    if (on_host_ && !array.is_opencl_memory) return array.bytes;
    return context_->reachable_bytes(array, role);
  }
  if (array.owner->owner != context_) {
    refuse("the ", role, " is a buffer of another context, on ", array.owner->owner->device->id,
           "; make it with the plan's queue, on ", context_->device->id);
  }
  return array.bytes;
}

[[gnu::always_inline]] inline void* task::checked(const array_rule& rule,
                                                  const array_view& array) const {
  if (array.type != rule.type && array.type != rule.other_type) {
    refuse("the ", rule.role, " holds ", to_string(array.type), ", but the plan takes ",
           to_string(rule.type));
  }
  const std::size_t bytes = reachable_bytes(array, rule.role);
  if (bytes < static_cast<std::size_t>(rule.end_byte)) {
    refuse("the ", rule.role, " is too small: it holds ", bytes / rule.part_bytes,
           " elements, and the ", rule.prefix, "* layout needs ", rule.where.count());
  }
  if ((address_of(array.handle) & (rule.scalar_bytes - 1)) != 0 && !array.is_opencl_memory) {
    refuse("the ", rule.role, " is not aligned to its ", rule.scalar_bytes, "-byte scalars");
  }
  return array.handle;
}

[[gnu::always_inline]] inline runtime::array_handles task::checked(const array_rule& rule,
                                                                   const input_data& data) const {
  if (access::is_split(data) != rule.split) {
    if (rule.split) {
      refuse("complex_storage is split, so the ", rule.role,
             " must be tilefft::split(real, imaginary)");
    }
    refuse("the ", rule.role, " is split, but the plan takes one array of ",
           to_string(rule.element), "; see complex_storage");
  }
  return {checked(rule, access::first(data)),
          rule.split ? checked(rule, access::second(data)) : nullptr};
}

[[gnu::always_inline]] inline bool task::overlap(const array_rule& rule, void* array,
                                                 const array_rule& other_rule, void* other) const {
  if (array == nullptr || other == nullptr) return false;
  const std::int64_t distance = address_of(other) - address_of(array);
  return distance + other_rule.first_byte < rule.end_byte &&
         distance + other_rule.end_byte > rule.first_byte &&
         (has_addresses_ || distance == 0) &&  // Two cl_mem are apart.
         planner::share_bytes(rule.where, rule.part_bytes, other_rule.where, other_rule.part_bytes,
                              distance);
}

[[gnu::always_inline]] inline bool task::overlap(const array_rule& rule,
                                                 const runtime::array_handles& arrays,
                                                 const array_rule& other_rule, void* other) const {
  return overlap(rule, arrays.first, other_rule, other) ||
         overlap(rule, arrays.second, other_rule, other);
}

[[gnu::always_inline]] inline void task::check_apart(const runtime::call& arrays) const {
  if (overlap(output_, arrays.output.first, output_, arrays.output.second)) {
    refuse("the real and imaginary arrays of the output overlap");
  }
  if (!in_place_ && (overlap(input_, arrays.input, output_, arrays.output.first) ||
                     overlap(input_, arrays.input, output_, arrays.output.second))) {
    refuse("the output overlaps the input; use separate memory, or commit with placement in_place");
  }
}

void* task::checked_workspace(const array_view& workspace, const runtime::call& arrays) const {
  const std::size_t bytes = reachable_bytes(workspace, "workspace");
  if (bytes < workspace_bytes()) {
    refuse("the workspace is too small: it has ", bytes, " bytes, and the plan needs ",
           workspace_bytes());
  }
  if (has_addresses_ && address_of(workspace.handle) % 16 != 0) {
    refuse("the workspace is not aligned to 16 bytes");
  }
  if (overlap(input_, arrays.input, workspace_, workspace.handle) ||
      overlap(output_, arrays.output, workspace_, workspace.handle)) {
    refuse("the workspace overlaps the input or the output; use separate memory");
  }
  return workspace.handle;
}

std::span<const void* const> task::checked_arguments(
    const array_rule& rule, const std::vector<callback_argument>& arguments, const char* field,
    std::pmr::memory_resource& memory) const {
  const std::size_t count = parameter_count(rule);
  if (arguments.size() != count) {
    refuse(field, " has ", arguments.size(), " values, but the callback takes ", count);
  }
  if (count == 0) return {};
  const std::span values(std::pmr::polymorphic_allocator<const void*>(&memory).allocate(count),
                         count);
  for (std::size_t i = 0; i < count; ++i) {
    const array_view& array = access::first(access::array(arguments[i]));
    const parameter_type given{array.type, access::is_array(arguments[i])};
    const parameter_type expected = rule.callback->parameters[i];
    if (given != expected || access::is_split(access::array(arguments[i]))) {
      const auto name = [](parameter_type p) {
        return (p.is_array ? "an array of " : "a ") + to_string(p.type);
      };
      refuse(field, "[", i, "] is ", name(given), ", but the callback takes ", name(expected));
    }
    if (given.is_array) reachable_bytes(array, "array of a callback");
    values[i] = given.is_array ? array.handle : access::scalar(arguments[i]).data();
  }
  return values;
}

[[gnu::always_inline]] inline event task::attempt(const queue& on, const input_data& in,
                                                  const input_data& out, void* filter,
                                                  const compute_options& options,
                                                  bool& has_begun) const {
  runtime::queue& target = *access::impl(on);
  if (target.context != context_) {
    refuse("the call names a queue of another context, on ", target.context->device->id,
           "; commit the descriptor to that queue");
  }
  runtime::call arrays{code_ ? checked(input_, in) : runtime::array_handles{},
                       code_ ? checked(output_, out) : runtime::array_handles{},
                       filter,
                       nullptr,
                       {},
                       {}};
  check_apart(arrays);
  if (!is_bare_ || !options.wait_for.empty() || !options.load_arguments.empty() ||
      !options.store_arguments.empty()) {
    return submit(on, arrays, options, has_begun);
  }
  has_begun = true;
  code_->run(target, arrays);
  return {};
}

event task::run(const queue& home, const input_data& in, const input_data& out, void* filter,
                const compute_options& options) const {
  bool has_begun = false;
  return retry_if_out_of_memory([&]() __attribute__((always_inline)) {
    if (has_begun && in_place_) {
      throw out_of_memory("memory ran out during a transform in place, so its data may be spoilt");
    }
    return attempt(options.queue ? *options.queue : home, in, out, filter, options, has_begun);
  });
}

event task::submit(const queue& on, runtime::call& arrays, const compute_options& options,
                   bool& has_begun) const {
  runtime::queue& target = *access::impl(on);
  std::array<const void*, 32> room;  // Only more arguments than these go to the heap.
  std::pmr::monotonic_buffer_resource memory(room.data(), sizeof room);
  if (code_) {
    arrays.load_arguments =
        checked_arguments(input_, options.load_arguments, "load_arguments", memory);
    arrays.store_arguments =
        checked_arguments(output_, options.store_arguments, "store_arguments", memory);
  }

  for (const event& earlier : options.wait_for) {
    const std::shared_ptr<runtime::event>& pending = access::impl(earlier);
    if (pending && &pending->owner() == context_.get()) {
      target.wait_for(*pending);
    } else {
      earlier.wait();
    }
  }
  std::optional<borrowed_workspace> borrowed;
  if (const std::size_t bytes = workspace_bytes(); bytes > 0) {
    arrays.workspace = checked_workspace(
        options.workspace ? access::first(*options.workspace) : borrowed.emplace(on, bytes).view,
        arrays);
  }
  if (code_) {
    if (target.is_capturing()) target.keep_for_graph(code_);
    has_begun = true;
    code_->run(target, arrays);
  }
  return access::make<event>(target.record());
}

}  // namespace tilefft::detail
