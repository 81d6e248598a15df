#include "gpu/executable.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <future>
#include <limits>
#include <memory_resource>
#include <mutex>

#include <tilefft/error.hpp>

#include "gpu/codegen/kernel_writer.hpp"
#include "gpu/explain.hpp"
#include "runtime/backends.hpp"
#include "runtime/foreign/foreign.hpp"
#include "runtime/kernel_cache.hpp"
#include "runtime/location.hpp"
#include "support/log.hpp"
#include "support/message.hpp"

namespace tilefft::gpu {
namespace {

using planner::array_role;
using runtime::kernel_argument;
using source = source_kind;

/// The kernels of a schedule, for aligned arrays or for any.
struct compiled_program {
  std::vector<written_kernel> written;
  std::vector<std::shared_ptr<runtime::kernel>> kernels;
};

template <class T>
kernel_argument argument_of(T value) {
  kernel_argument argument{0, sizeof value, std::is_pointer_v<T>};
  std::memcpy(&argument.bits, &value, sizeof value);
  return argument;
}

/// Short tables are quicker to compute than to read, and very long ones would crowd the cache out.
std::string contents_of(const table_set& tables) {
  if (tables.bytes() < (32 << 10) || tables.bytes() > (8 << 20)) return tables.contents();
  return runtime::kernel_cache::remember("tables 1\n" + tables.description(),
                                         [&] { return tables.contents(); });
}

class gpu_executable final : public runtime::executable {
 public:
  gpu_executable(schedule plan, std::shared_ptr<runtime::context> context)
      : plan_(std::move(plan)), context_(std::move(context)) {
    for (const launch& run : plan_.launches) {
      for (const planner::pass& step : run.passes) {
        scale_ *= step.scale;
        for (const planner::side* way : {&step.load, &step.store}) {
          if (way->role == array_role::input) sides_[0] = way;
          if (way->role == array_role::output) sides_[1] = way;
        }
        if (step.filter && step.filter->role == array_role::filter) sides_[2] = &*step.filter;
      }
      whole_round_.push_back(grid_of(run));
    }
  }

  /// Builds the kernels for arrays that start where allocations do. False if one does not fit.
  bool build() {
    const bool aligned = is_aligned({}, nullptr);
    return compiled(aligned) != nullptr;
  }

  void run(runtime::queue& target, const runtime::call& arrays) const override {
    if (plan_.round == plan_.batch) return run_round(target, arrays, nullptr);
    shape start(plan_.batch.size());
    for (std::size_t d = 0; d < start.size();) {
      run_round(target, arrays, &start);
      for (d = 0; d < start.size() && (start[d] += plan_.round[d]) >= plan_.batch[d]; ++d)
        start[d] = 0;
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return plan_.workspace_bytes; }
  [[nodiscard]] std::size_t table_bytes() const override { return tables_ ? tables_->bytes : 0; }
  [[nodiscard]] std::string explain() const override { return gpu::explain(plan_); }

  [[nodiscard]] std::string kernel_source() const override {
    std::string text;
    for (const written_kernel& kernel : compiled(is_aligned({}, nullptr))->written) {
      text += kernel.source.text;
    }
    return text;
  }

 private:
  struct grid {
    std::int64_t groups, pieces, counter_bytes;
  };

  static grid grid_of(const launch& run) {
    const std::int64_t turns = run.pieces() * run.turns + run.lag * (std::ssize(run.passes) - 1);
    if (run.groups_per_turn() > std::numeric_limits<int>::max() / turns) {
      throw unsupported_configuration(
          "the transform needs more than 2^31 groups of threads; take the batch in several calls");
    }
    return {turns * run.groups_per_turn(), run.pieces(), run.counter_bytes()};
  }

  /// Null if a kernel does not fit the device.
  const compiled_program* compiled(bool aligned) const {
    variant& entry = variants_[aligned ? 1 : 0];
    std::call_once(entry.once, [&] {
      const runtime::device& device = *context_->device;
      written_program program(plan_, device.limits, runtime::backend_of(device).dialect, aligned);
      std::vector<std::future<std::shared_ptr<runtime::kernel>>> jobs;
      jobs.reserve(program.kernels.size());
      for (const written_kernel& kernel : program.kernels) {
        jobs.push_back(std::async([&] { return context_->compile(kernel.source); }));
      }
      if (!tables_ && program.tables.bytes() > 0) {
        tables_ = context_->allocate(program.tables.bytes(), contents_of(program.tables).data());
      }
      std::vector<std::shared_ptr<runtime::kernel>> kernels;
      kernels.reserve(jobs.size());
      for (auto& job : jobs) kernels.push_back(job.get());
      entry.code = {std::move(program.kernels), std::move(kernels)};
    });
    return std::ranges::count(entry.code.kernels, nullptr) == 0 ? &entry.code : nullptr;
  }

  /// In elements, for the round that starts there.
  static std::int64_t offset_of(const planner::side& way, const shape* start) {
    std::int64_t offset = way.offset;
    for (std::size_t d = 0; start != nullptr && d < start->size(); ++d) {
      offset += (*start)[d] * way.strides[d];
    }
    return offset;
  }

  [[nodiscard]] bool is_aligned(const runtime::call& arrays, const shape* start) const {
    const auto on_pair = [&](const void* handle, scalar_type scalar, std::int64_t scalars) {
      const auto bytes = static_cast<std::int64_t>(size_of(scalar));
      return !hides_alignment(*context_->device, handle) &&
             locate(*context_->device, handle).is_aligned(2 * bytes, scalars * bytes);
    };
    const auto side_is_aligned = [&](const planner::side& way, runtime::array_handles handles,
                                     std::span<const void* const> parameters) {
      const std::int64_t first = way.element.is_complex && !way.split ? 0 : offset_of(way, start);
      bool aligned = on_pair(handles.first, way.element.scalar, first) &&
                     on_pair(handles.second, way.element.scalar, first);
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        const detail::parameter_type& parameter = way.callback->parameters[i];
        aligned =
            aligned && (!parameter.is_array || on_pair(parameters[i], parameter.type.scalar, 0));
      }
      return aligned;
    };
    return side_is_aligned(*sides_[0], arrays.input, arrays.load_arguments) &&
           side_is_aligned(*sides_[1], arrays.output, arrays.store_arguments);
  }

  [[nodiscard]] void* array_of(argument_source from, const runtime::call& arrays) const {
    switch (static_cast<array_role>(from.index)) {
      case array_role::input: return from.part == 0 ? arrays.input.first : arrays.input.second;
      case array_role::output: return from.part == 0 ? arrays.output.first : arrays.output.second;
      case array_role::filter: return arrays.filter;
      case array_role::scratch: return arrays.workspace;
      default: return tables_ ? tables_->handle : nullptr;
    }
  }

  static kernel_argument parameter_of(argument_source from, const planner::side& way,
                                      std::span<const void* const> values) {
    const detail::parameter_type& parameter = way.callback->parameters[from.index];
    if (parameter.is_array) return argument_of(values[from.index]);
    kernel_argument argument{0, size_of(parameter.type.scalar)};
    std::memcpy(&argument.bits,
                static_cast<const char*>(values[from.index]) + from.part * argument.bytes,
                argument.bytes);
    return argument;
  }

  /// `start` is null where one round takes the whole batch.
  void run_round(runtime::queue& target, const runtime::call& arrays, const shape* start) const {
    const compiled_program* code = compiled(is_aligned(arrays, start));
    if (code == nullptr) {
      throw unsupported_configuration(
          "the device has no room for the kernel that unaligned arrays need; align the arrays to "
          "twice the size of their scalars");
    }
    const int open = plan_.open_dimension;
    const std::int64_t extent =
        open < 0 ? 1
                 : std::min(plan_.round[open],
                            plan_.batch[open] - (start != nullptr ? (*start)[open] : 0));
    // Only a callback with dozens of parameters makes the arguments go to the heap.
    alignas(kernel_argument) std::array<std::byte, 64 * sizeof(kernel_argument)> room;
    std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
    std::pmr::vector<kernel_argument> arguments(&memory);
    arguments.reserve(room.size() / sizeof(kernel_argument));
    for (std::size_t l = 0; l < plan_.launches.size(); ++l) {
      grid size = whole_round_[l];
      if (open >= 0 && extent < plan_.round[open]) {
        launch shorter = plan_.launches[l];
        for (planner::pass& step : shorter.passes) step.extents[open] = extent;
        size = grid_of(shorter);
      }
      const auto value_of = [&](argument_source from) {
        switch (from.kind) {
          case source::array: return argument_of(array_of(from, arrays));
          case source::offset: return argument_of(offset_of(*sides_[from.index], start));
          case source::pieces: return argument_of(size.pieces);
          case source::round_start: return argument_of((*start)[from.index]);
          case source::round_extent: return argument_of(extent);
          case source::load_parameter: return parameter_of(from, *sides_[0], arrays.load_arguments);
          case source::store_parameter:
            return parameter_of(from, *sides_[1], arrays.store_arguments);
          default:
            return plan_.precision == scalar_type::float32 ? argument_of(static_cast<float>(scale_))
                                                           : argument_of(scale_);
        }
      };
      arguments.clear();
      for (const argument_source from : code->written[l].arguments)
        arguments.push_back(value_of(from));
      if (size.counter_bytes > 0) target.fill_zero(arrays.workspace, 0, size.counter_bytes);
      target.launch(*code->kernels[l], size.groups, arguments);
    }
  }

  struct variant {
    std::once_flag once;
    compiled_program code;
  };

  const schedule plan_;
  const std::shared_ptr<runtime::context> context_;
  /// By array_role: the first load, the last store and the user's filter.
  std::array<const planner::side*, 3> sides_{};
  double scale_ = 1;
  std::vector<grid> whole_round_;
  mutable std::array<variant, 2> variants_;
  mutable std::shared_ptr<runtime::memory> tables_;
};

}  // namespace

std::unique_ptr<runtime::executable> make_executable(
    const planner::program& program, const std::shared_ptr<runtime::context>& context,
    const recipe& how) {
  std::optional<schedule> plan = make_schedule(program, how, context->device->limits);
  if (!plan ||
      plan->workspace_bytes > program.max_workspace_bytes.value_or(plan->workspace_bytes)) {
    return nullptr;
  }
  log_line("plan", to_text(how));
  auto code = std::make_unique<gpu_executable>(*std::move(plan), context);
  return code->build() ? std::move(code) : nullptr;
}

}  // namespace tilefft::gpu
