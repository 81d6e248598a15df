// Compiles the kernels of a schedule, and launches them for each chunk of a call's batch.

#include "gpu/executable.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <future>
#include <limits>
#include <memory_resource>

#include <tilefft/error.hpp>

#include "gpu/codegen/kernel_writer.hpp"
#include "gpu/explain.hpp"
#include "gpu/recent_programs.hpp"
#include "runtime/backends.hpp"
#include "runtime/foreign/foreign.hpp"
#include "runtime/location.hpp"
#include "support/log.hpp"
#include "support/message.hpp"
#include "support/os/fork.hpp"

namespace tilefft::gpu {
namespace {

using planner::array_role;
using runtime::kernel_argument;
using source = source_kind;

/// One of the two variants of a schedule's kernels: for arrays aligned to two scalars, or for any.
struct compiled_program {
  std::vector<written_kernel> written;
  std::vector<std::shared_ptr<runtime::kernel>> kernels;  ///< Null where one does not fit.
};

template <class T>
kernel_argument argument_of(T value) {
  kernel_argument argument{0, sizeof value, std::is_pointer_v<T>};
  std::memcpy(&argument.bits, &value, sizeof value);
  return argument;
}

class gpu_executable final : public runtime::executable {
 public:
  gpu_executable(schedule schedule, std::shared_ptr<runtime::context> context)
      : schedule_(std::move(schedule)), context_(std::move(context)) {
    for (const launch& launch : schedule_.launches) {
      for (const planner::pass& pass : launch.passes) {
        scale_ *= pass.scale;
        for (const planner::side* side : {&pass.load, &pass.store}) {
          if (side->role == array_role::input) sides_[0] = side;
          if (side->role == array_role::output) sides_[1] = side;
        }
        if (pass.filter && pass.filter->role == array_role::filter) sides_[2] = &*pass.filter;
      }
      full_chunk_grids_.push_back(grid_of(launch));
    }
  }

  /// Builds the kernels for arrays that start where allocations do. False if one does not fit.
  bool build() {
    const bool aligned = is_aligned({}, nullptr);
    return compiled(aligned) != nullptr;
  }

  void run(runtime::queue& target, const runtime::call& arrays) const override {
    if (schedule_.chunk == schedule_.batch) return run_chunk(target, arrays, nullptr);
    // Counts through the chunks like an odometer.
    shape start(schedule_.batch.size());
    for (std::size_t d = 0; d < start.size();) {
      run_chunk(target, arrays, &start);
      for (d = 0; d < start.size() && (start[d] += schedule_.chunk[d]) >= schedule_.batch[d]; ++d)
        start[d] = 0;
    }
  }

  [[nodiscard]] std::size_t workspace_bytes() const override { return schedule_.workspace_bytes; }
  [[nodiscard]] std::size_t table_bytes() const override {
    return tables() != nullptr ? tables()->bytes : 0;
  }
  [[nodiscard]] std::string explain() const override {
    return gpu::explain(schedule_, context_->device->limits);
  }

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

  static grid grid_of(const launch& launch) {
    // The last pass starts (passes - 1) * lag bands after the first. A lone pass has one band.
    const std::int64_t bands =
        launch.pieces() * launch.bands_per_piece + launch.lag * (std::ssize(launch.passes) - 1);
    if (launch.band_size() > std::numeric_limits<int>::max() / bands) {
      throw unsupported_configuration(
          "the transform needs more than 2^31 groups of threads; take the batch in several calls");
    }
    return {bands * launch.band_size(), launch.pieces(), launch.counter_bytes()};
  }

  [[nodiscard]] compiled_program compile(bool aligned) const {
    const runtime::device& device = *context_->device;
    written_program program =
        recall_or_write(schedule_, device.limits, runtime::backend_of(device).dialect, aligned);
    std::vector<std::future<std::shared_ptr<runtime::kernel>>> jobs;
    jobs.reserve(program.kernels.size());
    for (const written_kernel& kernel : program.kernels) {
      jobs.push_back(std::async([&] { return context_->compile(kernel.source); }));
    }
    // The tables are made while the kernels compile. Both variants read the same ones.
    if (const table_set& wanted = program.tables; wanted.bytes() > 0) {
      tables_.get([&] { return context_->allocate(wanted.bytes(), wanted.contents().data()); });
    }
    std::vector<std::shared_ptr<runtime::kernel>> kernels;
    kernels.reserve(jobs.size());
    for (auto& job : jobs) kernels.push_back(job.get());
    return {std::move(program.kernels), std::move(kernels)};
  }

  /// Compiles a variant on its first use. Null if one of its kernels does not fit the device.
  [[nodiscard]] const compiled_program* compiled(bool aligned) const {
    const compiled_program& code = variants_[aligned ? 1 : 0].get([&] { return compile(aligned); });
    return std::ranges::count(code.kernels, nullptr) == 0 ? &code : nullptr;
  }

  /// Null if the kernels read no table.
  [[nodiscard]] const runtime::memory* tables() const {
    const auto* made = tables_.find();
    return made != nullptr ? made->get() : nullptr;
  }

  /// A side's offset in elements, for the chunk that starts at `start`.
  static std::int64_t offset_of(const planner::side& side, const shape* start) {
    std::int64_t offset = side.offset;
    for (std::size_t d = 0; start != nullptr && d < start->size(); ++d) {
      offset += (*start)[d] * side.strides[d];
    }
    return offset;
  }

  /// Whether the chunk's arrays, and those of its callbacks, are all aligned to two scalars.
  [[nodiscard]] bool is_aligned(const runtime::call& arrays, const shape* start) const {
    const auto on_pair = [&](const void* handle, scalar_type scalar, std::int64_t scalars) {
      const auto bytes = static_cast<std::int64_t>(size_of(scalar));
      return !hides_alignment(*context_->device, handle) &&
             locate(*context_->device, handle).is_aligned(2 * bytes, scalars * bytes);
    };
    const auto side_is_aligned = [&](const planner::side& side, runtime::array_handles handles,
                                     std::span<const void* const> parameters) {
      const std::int64_t first =
          side.element.is_complex && !side.split ? 0 : offset_of(side, start);
      bool aligned = on_pair(handles.first, side.element.scalar, first) &&
                     on_pair(handles.second, side.element.scalar, first);
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        const detail::parameter_type& parameter = side.callback->parameters[i];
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
      case array_role::table: return tables() != nullptr ? tables()->handle : nullptr;
    }
    return nullptr;
  }

  static kernel_argument parameter_of(argument_source from, const planner::side& side,
                                      std::span<const void* const> values) {
    const detail::parameter_type& parameter = side.callback->parameters[from.index];
    if (parameter.is_array) return argument_of(values[from.index]);
    kernel_argument argument{0, size_of(parameter.type.scalar)};
    std::memcpy(&argument.bits,
                static_cast<const char*>(values[from.index]) + from.part * argument.bytes,
                argument.bytes);
    return argument;
  }

  /// Launches every kernel once. `start` is null if one chunk takes all of the batch.
  void run_chunk(runtime::queue& target, const runtime::call& arrays, const shape* start) const {
    const compiled_program* code = compiled(is_aligned(arrays, start));
    if (code == nullptr) {
      throw unsupported_configuration(
          "the device has no room for the kernel that unaligned arrays need; align the arrays to "
          "twice the size of their scalars");
    }
    const int dynamic = schedule_.dynamic_dimension;
    const std::int64_t extent =
        dynamic < 0
            ? 1
            : std::min(schedule_.chunk[dynamic],
                       schedule_.batch[dynamic] - (start != nullptr ? (*start)[dynamic] : 0));
    // Only a callback with dozens of parameters makes the arguments go to the heap.
    alignas(kernel_argument) std::array<std::byte, 64 * sizeof(kernel_argument)> on_stack;
    std::pmr::monotonic_buffer_resource memory(on_stack.data(), on_stack.size());
    std::pmr::vector<kernel_argument> arguments(&memory);
    arguments.reserve(on_stack.size() / sizeof(kernel_argument));
    for (std::size_t l = 0; l < schedule_.launches.size(); ++l) {
      grid size = full_chunk_grids_[l];
      if (dynamic >= 0 && extent < schedule_.chunk[dynamic]) {
        launch shorter = schedule_.launches[l];
        for (planner::pass& pass : shorter.passes) pass.extents[dynamic] = extent;
        size = grid_of(shorter);
      }
      const auto value_of = [&](argument_source from) {
        switch (from.kind) {
          case source::array: return argument_of(array_of(from, arrays));
          case source::offset: return argument_of(offset_of(*sides_[from.index], start));
          case source::variable: return argument_of(from.value);
          case source::pieces: return argument_of(size.pieces);
          case source::chunk_start: return argument_of((*start)[from.index]);
          case source::chunk_extent: return argument_of(extent);
          case source::load_parameter: return parameter_of(from, *sides_[0], arrays.load_arguments);
          case source::store_parameter:
            return parameter_of(from, *sides_[1], arrays.store_arguments);
          case source::scale:
            return schedule_.precision == scalar_type::float32
                       ? argument_of(static_cast<float>(scale_))
                       : argument_of(scale_);
        }
        return kernel_argument{};
      };
      arguments.clear();
      for (const argument_source from : code->written[l].arguments)
        arguments.push_back(value_of(from));
      if (size.counter_bytes > 0) target.fill_zero(arrays.workspace, 0, size.counter_bytes);
      target.launch(*code->kernels[l], size.groups, arguments);
    }
  }

  const schedule schedule_;
  const std::shared_ptr<runtime::context> context_;
  /// By array_role: the first load, the last store and the user's filter.
  std::array<const planner::side*, 3> sides_{};
  double scale_ = 1;
  std::vector<grid> full_chunk_grids_;
  /// For any arrays, and for aligned ones.
  std::array<os::lazy<compiled_program>, 2> variants_;
  os::lazy<std::shared_ptr<runtime::memory>> tables_;
};

}  // namespace

std::unique_ptr<runtime::executable> make_executable(
    const planner::program& program, const std::shared_ptr<runtime::context>& context,
    const recipe& recipe) {
  std::optional<gpu::schedule> schedule = make_schedule(program, recipe, context->device->limits);
  if (!schedule ||
      schedule->workspace_bytes > program.max_workspace_bytes.value_or(schedule->workspace_bytes)) {
    return nullptr;
  }
  log_line("plan", to_text(recipe));
  auto code = std::make_unique<gpu_executable>(*std::move(schedule), context);
  return code->build() ? std::move(code) : nullptr;
}

}  // namespace tilefft::gpu
